import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { access, stat, writeFile } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import type { Client } from "../../client/client.ts";
import type { Output } from "../../client/types.ts";
import { printable, type Terminal } from "../terminal.ts";
import type { ScanOptions } from "./options.ts";

type Sealed = Output<"reports.get">;
type Format = Sealed["report"]["format"];

const FORMATS: Record<string, Format> = {
  ".pdf": "pdf",
  ".html": "html",
  ".htm": "html",
  ".md": "markdown",
  ".markdown": "markdown",
  ".docx": "docx",
  ".json": "json",
};

export interface Outputs {
  sarif: string | undefined;
  reports: { file: string; format: Format; seal: string; keys: string }[];
}

export async function assertWritable(file: string, what: string): Promise<void> {
  const existing = await stat(file).catch(() => null);
  if (existing?.isDirectory()) throw new Error(`Cannot save ${what} as ${file}: it is a folder.`);
  // The separator makes the check fail when the folder is in fact a file.
  await access(existing ? file : `${dirname(file)}/`, constants.W_OK).catch((cause) => {
    throw new Error(`Cannot save ${what} as ${file}: its folder is missing, or writing is not allowed.`, { cause });
  });
}

export async function checkOutputs(options: ScanOptions): Promise<Outputs> {
  const sarif = options.sarif === undefined ? undefined : resolve(options.sarif);
  const reports = [...new Set(options.report?.map((file) => resolve(file)))].map((file) => {
    const format = FORMATS[extname(file).toLowerCase()];
    if (!format)
      throw new Error(`Cannot tell the format of ${file}. End its name in .pdf, .html, .md, .docx or .json.`);
    return { file, format, seal: `${file}.seal.json`, keys: join(dirname(file), "sallyport-keys.json") };
  });
  const files = [
    ...(sarif ? [sarif] : []),
    ...reports.flatMap(({ file, seal }) => [file, seal]),
    ...new Set(reports.map(({ keys }) => keys)),
  ];
  for (const [index, file] of files.entries()) {
    if (files.indexOf(file) < index) throw new Error(`Two outputs would be saved as ${file}. Give each its own name.`);
    await assertWritable(file, "an output");
  }
  return { sarif, reports };
}

/** Issues the reports, and downloads each with a check against its sealed digest. */
export async function* issueReports(
  client: Client,
  pentestId: number,
  formats: Format[],
): AsyncGenerator<{ sealed: Sealed; content: Uint8Array }> {
  const { reports } = await client.reports.generate({ body: { pentest_id: pentestId, formats } });
  for (const format of formats) {
    const issued = reports.find((report) => report.format === format);
    if (!issued) throw new Error(`The service issued no ${format} report.`);
    const sealed = await client.reports.get({ pentestId, reportId: issued.id });
    const download = await fetch(sealed.url);
    if (!download.ok) throw new Error(`Downloading the report failed with HTTP ${download.status}.`);
    const content = new Uint8Array(await download.arrayBuffer());
    const digest = createHash("sha256").update(content).digest("hex");
    if (digest !== sealed.report.content_sha256) {
      throw new Error(`The downloaded report has SHA-256 ${digest}, but ${sealed.report.content_sha256} was sealed.`);
    }
    yield { sealed, content };
  }
}

/** One output that fails does not keep the other from being saved. */
export async function saveOutputs(
  client: Client,
  pentestId: number,
  { sarif, reports }: Outputs,
  terminal: Terminal,
): Promise<{ files: string[]; errors: string[] }> {
  const files = new Set<string>();
  const errors: string[] = [];
  const save = async (file: string, content: string | Uint8Array): Promise<void> => {
    await writeFile(file, content);
    files.add(file);
  };
  async function saveSarif(file: string): Promise<void> {
    const text = await (await client.exports.findings({ pentestId, query: { format: "sarif" } })).text();
    // An export that broke off shows only in that it does not parse.
    JSON.parse(text);
    await save(file, text);
    terminal.line(`SARIF: ${terminal.paint("bold", printable(file))}`);
  }
  async function saveReports(): Promise<void> {
    const keySet = await (await client.reports.sealKeys()).text();
    for await (const { sealed, content } of issueReports(client, pentestId, [
      ...new Set(reports.map(({ format }) => format)),
    ])) {
      for (const { file, seal, keys } of reports.filter(({ format }) => format === sealed.report.format)) {
        await save(file, content);
        await save(seal, `${JSON.stringify(sealed, null, 2)}\n`);
        await save(keys, keySet);
        terminal.line(`Report: ${terminal.paint("bold", printable(file))} (check its seal with \`sallyport verify\`)`);
      }
    }
  }
  if (sarif) await saveSarif(sarif).catch(({ message }) => errors.push(`The SARIF file was not saved: ${message}`));
  if (reports.length > 0) await saveReports().catch(({ message }) => errors.push(`A report was not saved: ${message}`));
  return { files: [...files], errors };
}
