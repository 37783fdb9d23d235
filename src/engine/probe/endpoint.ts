import { z } from "zod";
import type { Control, Form } from "../crawl/page.ts";
import { sampleValue } from "../crawl/samples.ts";
import { withoutQuery } from "../crawl/urls.ts";
import type { TargetRequest } from "../traffic.ts";
import { freshMarker } from "./marker.ts";

export const HttpUrl = z.url({ protocol: /^https?$/ });

const Field = z.object({
  place: z.enum(["query", "body"]),
  name: z.string(),
  value: z.string(),
  /** Only `data` is probed. A `token` is read anew from the form's page. */
  role: z.enum(["data", "token", "button", "file"]),
});
type Field = z.infer<typeof Field>;

/** A request that the site expects, with ordinary values. */
export const Endpoint = z.object({
  method: z.enum(["GET", "POST"]),
  /** Without its query, which is among the fields. */
  url: HttpUrl,
  encoding: z.enum(["urlencoded", "multipart"]),
  fields: z.array(Field),
  /** The page that holds the form; null for a link. */
  formPage: HttpUrl.nullable(),
});
export type Endpoint = z.infer<typeof Endpoint>;

/** One field of an endpoint, as the place for a probe. `value` is its ordinary value. */
export const Input = z.object({ endpoint: Endpoint, ...Field.omit({ role: true }).shape });
export type Input = z.infer<typeof Input>;

const TOKEN_NAME = /[cx]srf|token|nonce|forgery|^__(viewstate|eventvalidation)|^form_?key$/i;

function roleOf({ name, type, value }: Control): Field["role"] {
  if (type === "submit" || /^submit$/i.test(name)) return "button";
  if (type === "file") return "file";
  const random = /^(?=.*\d)[\w+=-]{24,}$/.test(value) || value.length > 1000;
  return type === "hidden" && (TOKEN_NAME.test(name) || random) ? "token" : "data";
}

function queryFields(url: string): Field[] {
  return [...new URL(url).searchParams].map(([name, value]) => ({
    place: "query",
    name,
    value: value || sampleValue(name),
    role: roleOf({ name, type: "text", value }),
  }));
}

export function linkEndpoint(url: string): Endpoint {
  return { method: "GET", url: withoutQuery(url), encoding: "urlencoded", fields: queryFields(url), formPage: null };
}

export function formEndpoint(form: Form, formPage: string): Endpoint {
  const posts = form.method === "POST";
  const fields = form.controls.map((control): Field => {
    const role = roleOf(control);
    return { place: posts ? "body" : "query", name: control.name, value: role === "token" ? "" : control.value, role };
  });
  return {
    method: form.method,
    url: withoutQuery(form.action),
    encoding: posts && form.multipart ? "multipart" : "urlencoded",
    // A browser drops the action's own query when it submits by GET.
    fields: posts ? [...queryFields(form.action), ...fields] : fields,
    formPage,
  };
}

export function withValue({ endpoint, place, name }: Input, value: string): Endpoint {
  const fields = endpoint.fields.map((field) =>
    field.place === place && field.name === name ? { ...field, value } : field,
  );
  return { ...endpoint, fields };
}

function encode(fields: Field[]): string {
  return new URLSearchParams(fields.map(({ name, value }): [string, string] => [name, value])).toString();
}

export function urlOf(endpoint: Endpoint): string {
  const query = encode(endpoint.fields.filter(({ place }) => place === "query"));
  return query ? `${endpoint.url}?${query}` : endpoint.url;
}

export function toRequest(endpoint: Endpoint): TargetRequest {
  const url = urlOf(endpoint);
  if (endpoint.method === "GET") return { method: "GET", url };

  // The gate never repeats a write whose fate a crash hid, so no two writes may be the same.
  const marker = freshMarker();
  const fields = endpoint.fields.filter(({ place }) => place === "body");
  const post = (type: string, body: string): TargetRequest => ({
    method: endpoint.method,
    url,
    headers: [
      ["content-type", type],
      ["origin", new URL(endpoint.formPage ?? url).origin],
      ["referer", endpoint.formPage ?? url],
    ],
    body,
  });
  if (endpoint.encoding === "urlencoded") {
    const stamp: Field = { place: "body", name: "_sallyport", value: marker, role: "data" };
    return post("application/x-www-form-urlencoded", encode([...fields, stamp]));
  }
  const parts = fields.map(({ name, value, role }) => {
    const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
    const file = role === "file" ? '; filename=""' : "";
    return `--${marker}\r\nContent-Disposition: form-data; name="${quoted}"${file}\r\n\r\n${value}\r\n`;
  });
  return post(`multipart/form-data; boundary=${marker}`, `${parts.join("")}--${marker}--\r\n`);
}
