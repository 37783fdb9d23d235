import { createHash } from "node:crypto";
import { constants, mkdtempSync, rmSync } from "node:fs";
import { access, readFile, stat, writeFile } from "node:fs/promises";
import { constants as osConstants, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type ApiClient, createClient, type Page } from "../client/api.ts";
import { startStack } from "../local/stack.ts";
import { identitiesFor, startPracticeSite } from "../practice/index.ts";
import { type Finding, printFindings } from "./findings-table.ts";
import { showProgress } from "./progress.ts";
import { counted, createTerminal, printable, type Terminal } from "./terminal.ts";

const DEFAULT_OUT = "sallyport-demo.pdf";
const MAX_RPS = 500;
const LOG_TAIL_LINES = 10;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STOP_LIMIT_MS = 20_000;

interface Demo {
  api: ApiClient;
  backend: ApiClient;
  terminal: Terminal;
  signal: AbortSignal;
  siteUrl: string;
}

interface Report {
  id: number;
  format: string;
  content_sha256: string;
}

/** Tests the practice site through the public API of a throwaway stack, and saves the report. */
export async function runDemo(options: { out?: string }): Promise<void> {
  const out = resolve(options.out ?? DEFAULT_OUT);
  await assertWritable(out);
  const terminal = createTerminal(process.stdout, process.env);
  const dataDir = mkdtempSync(join(tmpdir(), "sallyport-demo-"));
  const removeData = () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 });
  const interruption = new AbortController();
  const interrupt = (name: (typeof STOP_SIGNALS)[number]) => {
    process.exitCode = 128 + osConstants.signals[name];
    interruption.abort();
    setTimeout(() => process.exit(), STOP_LIMIT_MS).unref();
  };
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  // A stop that hangs, or an uncaught error, ends the process before the `finally` below has run.
  process.on("exit", removeData);

  try {
    await runOnStack(dataDir, out, terminal, interruption.signal);
  } catch (error) {
    // The service's message may quote the target.
    if (!interruption.signal.aborted) throw new Error(printable((error as Error).message), { cause: error });
    terminal.line("\nInterrupted.");
  } finally {
    removeData();
    process.off("exit", removeData);
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  }
}

async function assertWritable(file: string): Promise<void> {
  const existing = await stat(file).catch(() => null);
  if (existing?.isDirectory()) throw new Error(`Cannot save the report as ${file}: it is a folder.`);
  await access(existing ? file : dirname(file), constants.W_OK).catch((cause) => {
    throw new Error(`Cannot save the report as ${file}: its folder is missing, or writing is not allowed.`, { cause });
  });
}

async function runOnStack(dataDir: string, out: string, terminal: Terminal, signal: AbortSignal): Promise<void> {
  terminal.line("Starting Sallyport and the practice site on this machine");
  // No settings are passed on: a DATABASE_URL in the shell must not put demo data in a real database.
  const stack = await startStack({ dataDir, port: 0, env: {} });
  try {
    const site = await startPracticeSite();
    try {
      const { base_url, stream_url, api_key, email } = stack.ready;
      const api = createClient(base_url, api_key, signal);
      const backend = createClient(stream_url, api_key, signal);
      const demo = { api, backend, terminal, signal, siteUrl: site.url };
      const pentestId = await authorise(demo, email);
      await launch(demo, pentestId);
      await showFindings(demo, pentestId);
      await showLedger(demo, pentestId, site.requests.length);
      await saveReport(demo, pentestId, out);
    } finally {
      await site.close();
    }
  } catch (error) {
    if (!signal.aborted) await showLogTail(stack.logFile);
    throw error;
  } finally {
    await stack.stop();
  }
}

/** The log is removed with the data folder, and may hold the only trace of the cause. */
async function showLogTail(logFile: string): Promise<void> {
  const log = (await readFile(logFile, "utf8").catch(() => "")).trim();
  if (!log) return;
  const tail = log.split("\n").slice(-LOG_TAIL_LINES).map(printable);
  console.error(`\nThe end of the service's log:\n${tail.join("\n")}\n`);
}

async function authorise({ api, terminal, siteUrl }: Demo, contactEmail: string): Promise<number> {
  const { id } = await api.post<{ id: number }>("/pentests", {
    name: "Harbour Parts practice shop",
    type: "web",
    mode: "automatic",
    assets: [{ asset_type: "url", asset_value: siteUrl, is_primary: true }],
  });
  terminal.line(`Created pentest ${id} for ${siteUrl}`);

  const identities = identitiesFor(siteUrl);
  for (const identity of identities) await api.post(`/pentests/${id}/identities`, identity);
  terminal.line(`Added the logins of ${counted(identities.length, "customer")}`);

  const { host } = new URL(siteUrl);
  await api.post(`/pentests/${id}/roe`, {
    allowed_domains: [host],
    authorization_ref: "Demo against Sallyport's own practice site",
    escalation_contacts: [{ type: "email", value: contactEmail }],
    max_rps: MAX_RPS,
    activate: true,
  });
  terminal.line(`Activated its Rules of Engagement: only ${host}, at most ${MAX_RPS} requests a second\n`);
  return id;
}

async function launch({ backend, terminal, siteUrl }: Demo, pentestId: number): Promise<void> {
  const events = await backend.stream("/chat", {
    pentest_id: pentestId,
    mode: "automatic",
    user_prompt: "Test the practice shop.",
  });
  await showProgress(events, terminal, siteUrl);
}

async function showFindings({ api, terminal, siteUrl }: Demo, pentestId: number): Promise<void> {
  const path = `/pentests/${pentestId}/vulnerabilities`;
  const rows = await api.list<Pick<Finding, "id" | "validation_status">>(path);
  // A list row does not say where the flaw is.
  const findings = await Promise.all(
    rows.filter((row) => row.validation_status !== "failed").map((row) => api.get<Finding>(`${path}/${row.id}`)),
  );
  const proved = findings.filter((finding) => finding.validation_status === "validated").length;
  terminal.line();
  printFindings(findings, terminal, siteUrl);
  terminal.line(`\n${counted(findings.length, "finding")}, ${proved} proved by a validator`);
}

async function showLedger({ api, terminal }: Demo, pentestId: number, received: number): Promise<void> {
  const total = async (decision: string) =>
    (await api.get<Page<unknown>>(`/pentests/${pentestId}/traffic?decision=${decision}&per_page=1`)).pagination.total;
  const [sent, blocked] = await Promise.all([total("sent"), total("blocked")]);
  terminal.line(
    `Ledger: ${counted(sent, "request")} sent, ${blocked} blocked; the site logged ${counted(received, "request")}`,
  );
}

async function saveReport({ api, backend, terminal, signal }: Demo, pentestId: number, out: string): Promise<void> {
  const { reports } = await backend.post<{ reports: Report[] }>("/generate_report", {
    pentest_id: pentestId,
    formats: ["pdf"],
  });
  const issued = reports.find((report) => report.format === "pdf");
  if (!issued) throw new Error("The service issued no PDF report.");

  const { report, url } = await api.get<{ report: Report; url: string }>(`/pentests/${pentestId}/reports/${issued.id}`);
  const download = await fetch(url, { signal });
  if (!download.ok) throw new Error(`Downloading the report failed with HTTP ${download.status}.`);
  const pdf = new Uint8Array(await download.arrayBuffer());
  const digest = createHash("sha256").update(pdf).digest("hex");
  if (digest !== report.content_sha256) {
    throw new Error(`The downloaded report has SHA-256 ${digest}, but ${report.content_sha256} was sealed.`);
  }

  await writeFile(out, pdf);
  terminal.line(`Report: ${terminal.paint("bold", printable(out))} (its SHA-256 matches the sealed record)`);
}
