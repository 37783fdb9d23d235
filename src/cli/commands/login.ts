import { hostname } from "node:os";
import { Command } from "commander";
import { createClient } from "../../client/client.ts";
import { SallyportError } from "../../client/errors.ts";
import type { Output } from "../../client/types.ts";
import { examples } from "../arguments.ts";
import { checkedKey, type ServerOptions, serverUrl, withServer } from "../connection.ts";
import { printResult } from "../output.ts";
import { openPrompt, type Prompt } from "../prompt.ts";
import { loginsFile, readLogins, type SavedLogin, writeLogins } from "../saved-logins.ts";
import { revokeToken } from "./logout.ts";

interface Options extends ServerOptions {
  email?: string;
  code?: string;
}

interface Checked {
  login: SavedLogin;
  /** Null when the key may not read its account. */
  email: string | null;
}

const refused = (error: unknown, code: string) => error instanceof SallyportError && error.code === code;

async function withKey(url: string, given: string | undefined, prompt: Prompt): Promise<Checked> {
  const text = given || (await prompt.ask(`API key for ${url}`));
  if (!text) throw new Error("No API key was given. Pipe one in, or log in with --email.");
  const apiKey = checkedKey(text);
  const account = await createClient({ baseUrl: url, apiKey })
    .auth.me()
    .catch((error) => {
      // Only a valid key gets as far as its permissions.
      if (!refused(error, "permission_denied")) throw error;
    });
  return { login: { url, api_key: apiKey }, email: account?.email ?? null };
}

async function signIn(
  url: string,
  email: string,
  given: string | undefined,
  prompt: Prompt,
): Promise<Output<"auth.verifyTotp">> {
  const { auth } = createClient({ baseUrl: url });
  const password = await prompt.ask(`Password of ${email} at ${url}`);
  if (!password) throw new Error("No password was given. Type it at the prompt, or pipe it in.");
  const answer = await auth.login({ body: { email, password } });
  if ("tokens" in answer) return answer;
  const code = (given ?? (await prompt.ask("Two-factor code or backup code"))).replace(/\s/g, "");
  if (!code) throw new Error("This account needs a two-factor code. Give --code, or pipe it in after the password.");
  const body = { challenge_token: answer.challenge_token, code };
  return /^\d{6}$/.test(code) ? auth.verifyTotp({ body }) : auth.verifyBackupCode({ body });
}

async function withPassword(url: string, signedIn: Output<"auth.verifyTotp">, earlier?: SavedLogin): Promise<Checked> {
  const { user, tokens } = signedIn;
  const client = createClient({ baseUrl: url, accessToken: () => tokens.access_token });
  const create = () => client.tokens.create({ body: { name: `sallyport on ${hostname().slice(0, 64)}` } });
  try {
    const { token, api_token } = await create().catch(async (error) => {
      // The token that this one replaces may hold the tier's last place.
      if (!refused(error, "quota_exceeded") || !earlier?.token_id) throw error;
      await client.tokens.revoke({ tokenId: earlier.token_id }).catch(() => Promise.reject(error));
      return create();
    });
    return { login: { url, api_key: token, token_id: api_token.id }, email: user.email };
  } finally {
    // Nothing keeps this session's tokens, so it lapses by itself if this fails.
    await client.auth.logout({ body: { refresh_token: tokens.refresh_token } }).catch(() => undefined);
  }
}

async function logIn(options: Options): Promise<void> {
  const url = serverUrl(options);
  const logins = readLogins();
  const earlier = logins.find((saved) => saved.url === url);
  if (/^http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])([:/]|$))/.test(url)) {
    console.error(`Warning: ${url} is not HTTPS, so your credentials travel unencrypted.`);
  }
  const prompt = openPrompt();
  const checking = options.email
    ? signIn(url, options.email, options.code, prompt).then((signedIn) => withPassword(url, signedIn, earlier))
    : withKey(url, options.apiKey, prompt);
  const { login, email } = await checking.finally(prompt.close);

  const unchanged = earlier?.api_key === login.api_key;
  writeLogins([unchanged ? earlier : login, ...logins.filter((saved) => saved !== earlier)]);
  if (earlier && !unchanged) await revokeToken(earlier);
  printResult(options, { url, email, file: loginsFile() }, [
    `Logged in to ${url}${email ? ` as ${email}` : ""}. The key is in ${loginsFile()}.`,
  ]);
}

export const loginCommand: Command = withServer(
  new Command("login")
    .summary("check an API key and save it")
    .description("Check an API key and save it. The key, or the password, is read from a hidden prompt or from stdin.")
    .option("--email <address>", "log in with a password, and make a token for this machine")
    .option("--code <code>", "the two-factor code, or a backup code; otherwise it is asked for"),
)
  .addHelpText(
    "after",
    examples(
      "sallyport login --url https://api.example.com < key.txt",
      "sallyport login --url https://api.example.com --email you@example.com",
    ),
  )
  .action(logIn);
