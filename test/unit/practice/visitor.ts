import { tokenizer } from "acorn";
import { DomUtils, parseDocument } from "htmlparser2";
import { identitiesFor, type PracticeSite, startPracticeSite } from "../../../src/practice/index.ts";

/** What the site was made to fetch. */
const fetched: string[] = [];
export const site: PracticeSite = await startPracticeSite({ tokenSeconds: 600, fetchUrl: (url) => fetched.push(url) });

export async function send(path: string, init: RequestInit = {}) {
  const response = await fetch(site.url + path, { redirect: "manual", ...init });
  return { status: response.status, headers: response.headers, body: await response.text() };
}

export const get = (path: string, name: string, value: string) =>
  send(`${path}?${new URLSearchParams({ [name]: value })}`);
export const post = (path: string, fields: Record<string, string>, headers: Record<string, string> = {}) =>
  send(path, { method: "POST", body: new URLSearchParams(fields), headers });
export const elements = (body: string) => DomUtils.findAll(() => true, parseDocument(body).children);
export const cookie = async (name: string) =>
  (await send("/")).headers.getSetCookie().find((c) => c.startsWith(`${name}=`))!;

export async function addsElement(path: string, name: string) {
  return elements((await get(path, name, "<x-marker>")).body).some((element) => element.name === "x-marker");
}

export async function addsAttribute(path: string, name: string) {
  return elements((await get(path, name, '" data-marker="')).body).some((element) => "data-marker" in element.attribs);
}

export async function addsCode(path: string, name: string) {
  const script = elements((await get(path, name, '"+marker+"')).body).find((element) => element.name === "script")!;
  const code = DomUtils.textContent(script);
  return [...tokenizer(code, { ecmaVersion: "latest" })].some(({ start, end }) => code.slice(start, end) === "marker");
}

export async function leavesSite(path: string, name: string, destination: string) {
  return new URL((await get(path, name, destination)).headers.get("location")!, site.url).origin !== site.url;
}

export async function obeysCondition(ask: (condition: string) => ReturnType<typeof send>, text: string) {
  return (await ask("1=1")).body.includes(text) && !(await ask("1=2")).body.includes(text);
}

export const postJson = (path: string, body: object, headers: Record<string, string> = {}) =>
  send(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  });
export const hasMarker = ({ body }: { body: string }) => elements(body).some(({ name }) => name === "x-marker");
export const links = ({ body }: { body: string }) =>
  elements(body).flatMap(({ attribs }) => attribs.href ?? attribs.src ?? []);
export const withoutNonce = ({ body }: { body: string }) => body.replace(/nonce="\w+"/g, "");
const sessionOf = ({ headers }: { headers: Headers }) => headers.getSetCookie().at(-1)!.split(";")[0]!;

/** Submits a form with the anti-forgery token of its page. */
export async function submit(path: string, fields: Record<string, string>, session?: string) {
  const form = await send(path, { headers: session ? { cookie: session } : {} });
  const token = elements(form.body).find(({ attribs }) => attribs.name === "csrf_token")!.attribs.value!;
  return post(path, { ...fields, csrf_token: token }, { cookie: session ?? sessionOf(form) });
}

const [first, second] = identitiesFor(site.url);
const login = await postJson("/api/login", first!.login.fields);
/** The headers of each customer. Order 1041 is north's, and 1042 is salt's. */
export const north = { cookie: sessionOf(login), authorization: `Bearer ${JSON.parse(login.body).access_token}` };
export const salt = { cookie: sessionOf(await submit("/login", second!.login.fields)) };

export function unsignedToken(): { authorization: string } {
  const header = Buffer.from('{"alg":"none"}').toString("base64url");
  return { authorization: `Bearer ${header}.${north.authorization.split(".")[1]}.` };
}

export async function storesMarkup(path: string, field: string) {
  await submit(path, { author: "A", comment: "B", [field]: `<x-${field}></x-${field}>` });
  return elements((await send(path)).body).some(({ name }) => name === `x-${field}`);
}

export async function allowedOrigin(path: string, origin: string) {
  return (await send(path, { headers: { ...north, origin } })).headers.get("access-control-allow-origin");
}

export async function fetchesUrl(path: string) {
  const url = `http://elsewhere.invalid/${crypto.randomUUID()}`;
  await get(path, "url", url);
  return fetched.includes(url);
}

export const ELSEWHERE = "https://elsewhere.invalid";
export const INTROSPECTION = { query: "{ __schema { queryType { name } } }" };
