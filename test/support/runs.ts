import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { readEvents } from "../../src/client/events.ts";
import { startPracticeSite } from "../../src/practice/index.ts";
import { authorisedPentest, type Tenant } from "./tenant.ts";

/** The practice site, for the length of the current test. It is the small shop unless `small` is false. */
export async function practiceSite(options: Parameters<typeof startPracticeSite>[0] = {}) {
  const site = await startPracticeSite({ small: true, ...options });
  onTestFinished(() => site.close());
  return site;
}

const HARDENED = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
};

/** A loopback site for the length of the current test. What `page` returns is sent as HTML with no flaw in its headers. */
export async function smallSite(
  page: (
    url: URL,
    response: ServerResponse,
    request: IncomingMessage,
  ) => string | undefined | Promise<string | undefined> = (url) =>
    url.pathname === "/" ? "<h1>Welcome</h1>" : undefined,
) {
  const requests: { at: number; method: string; url: string }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ at: Date.now(), method: request.method!, url: request.url! });
    for (const [name, value] of Object.entries(HARDENED)) response.setHeader(name, value);
    const html = await page(new URL(`http://site${request.url}`), response, request);
    if (response.headersSent) return;
    response.statusCode = html === undefined ? 404 : response.statusCode;
    response.end(html ?? "<h1>Not found</h1>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

/** Reads a stream by stages. `seen` has every event so far. */
export class Watcher {
  readonly seen: any[] = [];
  private readonly events: AsyncGenerator<any>;

  constructor(response: Response) {
    this.events = readEvents(response);
  }

  async until(match: string | ((event: any) => boolean)): Promise<any> {
    for (let next = await this.events.next(); !next.done; next = await this.events.next()) {
      this.seen.push(next.value);
      if (typeof match === "string" ? next.value.type === match : match(next.value)) return next.value;
    }
    throw new Error(`The stream ended before ${match}, with ${JSON.stringify(this.seen.at(-1))}`);
  }

  /** Reads until the server closes the stream, and gives the last event. */
  async end(): Promise<any> {
    for await (const event of this.events) this.seen.push(event);
    return this.seen.at(-1);
  }

  async drop(): Promise<void> {
    await this.events.return(undefined).catch(() => {});
  }
}

export function launchBody(pentestId: number, fields: object = {}) {
  return { user_prompt: "Test the site", pentest_id: pentestId, mode: "automatic", ...fields };
}

export async function launch(tenant: Tenant, pentestId: number, fields: object = {}): Promise<Watcher> {
  const response = await tenant.stream.fetch("POST", "/chat", launchBody(pentestId, fields));
  if (!response.ok) throw new Error(`The launch was refused with ${response.status}: ${await response.text()}`);
  return new Watcher(response);
}

export async function attach(tenant: Tenant, pentestId: number, after?: number): Promise<Watcher> {
  const query = after === undefined ? "" : `?after=${after}`;
  return new Watcher(await tenant.stream.fetch("GET", `/pentest/${pentestId}/stream${query}`));
}

/** Tests a site from start to end. */
export async function testedPentest(tenant: Tenant, url: string, roe: object = {}, fields: object = {}) {
  const pentest = await authorisedPentest(tenant, url, roe, fields);
  const watcher = await launch(tenant, pentest.id);
  return { pentest, path: `/pentests/${pentest.id}`, last: await watcher.end(), events: watcher.seen };
}

/** Each finding of a pentest in full. */
export async function findingsOf(tenant: Tenant, pentestId: number): Promise<any[]> {
  const path = `/pentests/${pentestId}/vulnerabilities`;
  const rows = await tenant.api.all(path);
  return Promise.all(rows.map(async ({ id }) => (await tenant.api.get(`${path}/${id}`)).data));
}

/** Findings and planted flaws in one form, so that they can be compared. */
export const placeOfFinding = (finding: any) =>
  `${finding.cwe_id} ${new URL(finding.affected_endpoint).pathname} ${finding.affected_parameter}`;
export const placeOfFlaw = (flaw: { cwe: number; path: string; parameter: string | null }) =>
  `CWE-${flaw.cwe} ${flaw.path} ${flaw.parameter}`;
