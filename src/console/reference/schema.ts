import { number } from "../ui/format.ts";
import type { Schema } from "./document.ts";

/** The largest id, which says nothing as a limit. */
const INT32_MAX = 2 ** 31 - 1;
const TIME_PATTERN = String.raw`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$`;
const SAMPLES: Record<string, string> = {
  email: "you@example.com",
  uri: "https://example.com",
  date: "2031-01-31",
  "date-time": "2031-01-31T09:00:00Z",
};

/** The shapes that a value can have, with unions flattened. */
export function variants(schema: Schema): Schema[] {
  const { anyOf, oneOf, ...shared } = schema;
  return (anyOf ?? oneOf)?.flatMap((variant) => variants({ ...shared, ...variant })) ?? [schema];
}

export function typeName(schema: Schema): string {
  const names = variants(schema).flatMap(({ type = "any", items, format, pattern }) => {
    if (type === "array" && items) return `array of ${typeName(items).replace(/.* or .*/, "($&)")}`;
    return pattern === TIME_PATTERN ? "time" : format ? `${type} (${format})` : type;
  });
  return [...new Set(names)].join(" or ");
}

export function allowedValues(schema: Schema): string[] {
  return variants(schema).flatMap((one) => {
    if (one.items) return allowedValues(one.items);
    return (one.enum ?? ("const" in one ? [one.const] : [])).map(String);
  });
}

function range(least: number | undefined, most: number | undefined, unit = ""): string | undefined {
  if (least === undefined) return most === undefined ? undefined : `up to ${number(most)}${unit}`;
  return most === undefined ? `${number(least)} or more${unit}` : `${number(least)} to ${number(most)}${unit}`;
}

function bounds(schema: Schema): (string | undefined | false)[] {
  return variants(schema).flatMap((one) => [
    range(one.minimum, one.maximum === INT32_MAX ? undefined : one.maximum),
    one.exclusiveMinimum !== undefined && `more than ${one.exclusiveMinimum}`,
    range(one.minLength, one.maxLength, " characters"),
    range(one.minItems, one.maxItems, " items"),
    !one.format && one.pattern !== TIME_PATTERN && one.pattern && `matches ${one.pattern}`,
    ...(one.items ? bounds(one.items).map((bound) => bound && `each ${bound}`) : []),
  ]);
}

/** The limits and the default, in words. */
export function limits(schema: Schema): string {
  const all = [...bounds(schema), "default" in schema && `default ${JSON.stringify(schema.default)}`];
  return [...new Set(all.filter(Boolean))].join(" · ");
}

/** The objects whose fields lie one level below this value. */
export function shapes(schema: Schema): Schema[] {
  return variants(schema).flatMap((one) => {
    if (one.items) return shapes(one.items);
    if (Object.keys(one.properties ?? {}).length > 0) return [one];
    const values = one.additionalProperties;
    return typeof values === "object" && Object.keys(values).length > 0
      ? [{ properties: { "(any key)": values } }]
      : [];
  });
}

/** A value to start from: the required fields, or with `whole` all of them. */
export function sample(schema: Schema, whole = false): unknown {
  const one = variants(schema).find(({ type }) => type !== "null") ?? schema;
  const given = one.examples?.[0] ?? one.default ?? one.const ?? one.enum?.[0];
  if (given !== undefined) return given;
  switch ([one.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(one.properties ?? {})
          .filter(([name]) => whole || one.required?.includes(name))
          .map(([name, field]) => [name, sample(field, whole)]),
      );
    case "array":
      return one.items ? [sample(one.items, whole)] : [];
    case "integer":
    case "number":
      return one.minimum ?? (one.exclusiveMinimum ?? 0) + 1;
    case "boolean":
      return false;
    case "string":
      return SAMPLES[one.format ?? ""] ?? "text";
    default:
      return null;
  }
}
