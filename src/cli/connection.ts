import { type Command, Option } from "commander";
import { type Client, createClient } from "../client/client.ts";
import { readLogins } from "./saved-logins.ts";

export interface ServerOptions {
  url?: string;
  apiKey?: string;
  json?: boolean;
}

export const LOCAL_URL = "http://127.0.0.1:8787";

export function withServer(command: Command): Command {
  return command
    .addOption(new Option("--url <url>", "the server; by default, that of the last login").env("SALLYPORT_URL"))
    .addOption(new Option("--api-key <key>", "an API key; by default, the saved one").env("SALLYPORT_API_KEY"))
    .option("--json", "print JSON alone on stdout", false);
}

/** The server that the options mean, in one spelling, so that a saved key can be matched to it. */
export function serverUrl(options: ServerOptions): string {
  const url = URL.parse(options.url || (readLogins()[0]?.url ?? LOCAL_URL));
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error(`--url must be an http or https address, such as ${LOCAL_URL}.`);
  }
  return url.origin + url.pathname.replace(/(\/api\/v2)?\/*$/, "");
}

export function checkedKey(text: string): string {
  // fetch would refuse such a header with a message that quotes it.
  if (!/^[!-~]+$/.test(text.trim())) throw new Error("The API key must be one word, such as rk_… Copy it again.");
  return text.trim();
}

export function connect(options: ServerOptions): Client {
  const baseUrl = serverUrl(options);
  const apiKey = options.apiKey || readLogins().find(({ url }) => url === baseUrl)?.api_key;
  if (!apiKey) {
    throw new Error(`No API key for ${baseUrl}. Run \`sallyport login --url ${baseUrl}\`, or set SALLYPORT_API_KEY.`);
  }
  return createClient({ baseUrl, apiKey: checkedKey(apiKey) });
}

/** Undefined when no flag, variable or saved login names a server or a key. */
export function configuredClient(options: ServerOptions): Client | undefined {
  return options.url || options.apiKey || readLogins().length > 0 ? connect(options) : undefined;
}
