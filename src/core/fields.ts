import * as z from "zod";

// Schemas that many routes share. They take values as people type them.

const MAX_ID = 2 ** 31 - 1;

/** Lets a number be written as a string, as it always is in a path or a query. */
export function numeric<Schema extends z.ZodType<number, number>>(schema: Schema): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    schema,
  );
}

export const Id = numeric(z.int().min(1).max(MAX_ID));

/** A boolean that may be written `true`, `false`, `1` or `0`, as it is in a query. */
export const Flag = z.preprocess((value) => {
  const word = typeof value === "string" || typeof value === "number" ? String(value).trim().toLowerCase() : "";
  return ["true", "1", "false", "0"].includes(word) ? word === "true" || word === "1" : value;
}, z.boolean());

/** Trimmed text that is not empty. */
export function text(max: number): z.ZodString {
  return z.string().trim().min(1, "must not be empty").max(max, `must be at most ${max} characters`);
}

/** Text that may be left out, null or blank; the last two give null. */
export function optionalText(max: number): z.ZodOptional<z.ZodType<string | null>> {
  return z
    .string()
    .trim()
    .max(max, `must be at most ${max} characters`)
    .nullable()
    .transform((value) => value || null)
    .optional();
}

/** One of some lower-case words, in any case. */
export function choice<const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(words, {
      error: (issue) => (issue.input === undefined ? "is required" : `must be one of ${words.join(", ")}`),
    }),
  );
}

export const Email = z.string().trim().toLowerCase().max(254).check(z.email("must be an email address"));

export const TimeZone = text(100)
  .transform((name, context) => {
    try {
      const known = new Intl.DateTimeFormat("en-US", { timeZone: name }).resolvedOptions().timeZone;
      // Intl answers some current names, such as Asia/Kolkata, with an older one.
      return known.toLowerCase() === name.toLowerCase() ? known : name;
    } catch {
      context.addIssue({ code: "custom", message: "must be an IANA time zone such as Europe/Berlin" });
      return z.NEVER;
    }
  })
  .meta({ examples: ["Europe/Berlin"] });

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** ISO 8601, or the form that answers use. With no offset it is UTC. */
export const Moment = z
  .string()
  .trim()
  .transform((value, context) => {
    const [, day = "", time = "00:00", offset = "Z"] = MOMENT.exec(value) ?? [];
    const date = new Date(`${day}T${time}${offset.toUpperCase()}`);
    // Date rolls 30 February over into March.
    const real = !Number.isNaN(date.getTime()) && new Date(`${day}T00:00Z`).toISOString().startsWith(day);
    if (real && date.getUTCFullYear() >= 1970 && date.getUTCFullYear() <= 9999) return date;
    context.addIssue({ code: "custom", message: "must be a date and time such as 2027-01-31T09:00:00Z" });
    return z.NEVER;
  })
  .meta({ examples: ["2031-01-31T09:00:00Z"] });

/** In answers: `YYYY-MM-DD HH:MM:SS`, in UTC. */
export const Stamp = z.string().regex(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);

export const Message = z.object({ message: z.string() });

export const HttpsUrl = text(2000)
  .transform((value, context) => {
    const url = URL.canParse(value) ? new URL(value) : undefined;
    if (url?.protocol === "https:" && !url.username && !url.password) return url.href.split("#")[0] ?? "";
    context.addIssue({ code: "custom", message: "must be an HTTPS URL with no user name or password" });
    return z.NEVER;
  })
  .meta({ format: "uri" });
