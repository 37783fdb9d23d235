import fc from "fast-check";
import { FIXTURES } from "./fixtures.ts";
import type { World } from "./world.ts";

const NASTY: unknown[] = [
  null,
  "",
  "   ",
  -1,
  0,
  1.5,
  2 ** 31,
  1e308,
  "1e400",
  true,
  [],
  [null],
  [[]],
  {},
  { a: { b: 1 } },
  "x".repeat(70_000),
  "'; drop table users; --",
  "%_\\",
  "<script>alert(1)</script>\r\nX: y",
  "\u202e😀\u0001",
  "0000-00-00 99:99",
  "9999-12-31T23:59:59-23:59",
  "http://[::1",
  "__proto__",
];

const BROKEN_BODIES = [
  "{",
  "[]",
  "null",
  '"text"',
  '{"a":"\\u0000"}',
  '{"__proto__":{"x":1}}',
  "--x\r\n\r\n",
  new Uint8Array([0xff, 0x00, 0xc3]),
];

/** Words for fields whose schema alone does not say what they take. No host here can exist. */
const HINTS: [RegExp, string][] = [
  [/email|^to$/, "someone@example.test"],
  [/url|asset_value/, "https://shop.invalid/"],
  [/host|domain/, "shop.invalid"],
  [/password|secret/, "a long enough pass phrase"],
  [/timezone/, "Europe/Paris"],
];

/** A value that fits a JSON schema, so that a request with one bad field gets past the others. */
async function plausible(schema: any, name: string, world: World): Promise<unknown> {
  const parameter = name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
  if (parameter in FIXTURES && name.endsWith("_id")) return world.id(parameter);
  const [example] = schema.examples ?? schema.enum ?? [schema.const];
  if (example !== undefined) return example;
  const [option] = schema.anyOf ?? schema.oneOf ?? [];
  if (option) return plausible(option, name, world);
  if (schema.type === "array") return [await plausible(schema.items ?? {}, name, world)];
  if (schema.type === "boolean") return true;
  if (schema.type === "integer" || schema.type === "number") return Math.max(schema.minimum ?? 1, 1);
  if (schema.type !== "object") return HINTS.find(([pattern]) => pattern.test(name))?.[1] ?? "some-text";
  const value: Record<string, unknown> = {};
  for (const field of schema.required ?? []) value[field] = await plausible(schema.properties[field], field, world);
  return value;
}

export interface Attempt {
  query: string;
  body?: unknown;
}

const encode = (fields: object) =>
  Object.entries(fields)
    .map(
      ([name, value]) =>
        `${name}=${encodeURIComponent(typeof value === "string" ? value.slice(0, 3000) : JSON.stringify(value))}`,
    )
    .join("&");

/** Seeded requests for one OpenAPI operation. The first is as right as its schema can tell, and the others are not. */
export async function attemptsFor(operation: any, world: World, seed: number, count: number): Promise<Attempt[]> {
  const inQuery = operation.parameters.filter((parameter: any) => parameter.in === "query");
  const schema = operation.requestBody?.content["application/json"]?.schema;
  const query: Record<string, unknown> = {};
  for (const { name, required, schema } of inQuery) if (required) query[name] = await plausible(schema, name, world);
  const body: any = schema && (await plausible(schema, "", world));
  const right = { query: encode(query), body };

  const nasty = fc.constantFrom(...NASTY);
  const spoilt: fc.Arbitrary<Attempt>[] = [
    ...inQuery.map(({ name }: any) => nasty.map((value) => ({ ...right, query: encode({ ...query, [name]: value }) }))),
    ...Object.entries<any>(schema?.properties ?? {}).map(([name, field]) =>
      fc.tuple(nasty, fc.boolean()).map(([value, wrap]) => ({
        ...right,
        body: { ...body, [name]: wrap && field.type === "array" ? [value] : value },
      })),
    ),
    ...(operation.requestBody ? [fc.constantFrom(...BROKEN_BODIES).map((broken) => ({ ...right, body: broken }))] : []),
  ];
  const wrong = spoilt.length > 0 ? fc.sample(fc.oneof(...spoilt), { seed, numRuns: count, unbiased: true }) : [];
  return [right, ...wrong];
}
