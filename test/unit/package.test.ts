import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import ts from "typescript";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };

const CONSUMER = `
  import { createClient, type Item, launchRun, verifyWebhook } from "sallyport/client";
  const client = createClient({ baseUrl: "" });
  export const id: number = (await client.pentests.get({ pentestId: 1 })).id;
  for await (const row of client.items("findings.list", { pentestId: 1 })) row satisfies Item<"findings.list">;
  for await (const event of launchRun(client, { pentest_id: 1 })) event.type satisfies string;
  (await verifyWebhook({ secret: "", headers: new Headers(), body: "" })).type === "pentest.completed";
  // @ts-expect-error
  client.pentests.get({ pentestId: "one" });
  // @ts-expect-error
  (await client.pentests.get({ pentestId: 1 })).nothing;
`;

test.each([
  ["nodenext", "nodenext"],
  ["bundler", "esnext"],
])("the SDK's declarations type-check in a consumer under %s resolution", (moduleResolution, module) => {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-consumer-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const path of ["package.json", "dist/client"]) {
    cpSync(path, join(folder, "node_modules/sallyport", path), { recursive: true });
  }
  writeFileSync(join(folder, "main.mts"), CONSUMER);
  const settings = { module, moduleResolution, target: "es2022", strict: true, types: [], skipDefaultLibCheck: true };
  const program = ts.createProgram(
    [join(folder, "main.mts")],
    ts.convertCompilerOptionsFromJson(settings, folder).options,
  );
  const faults = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
  expect(faults).toEqual([]);
});

test("dependencies are exactly the packages that the built CLI and SDK load", async () => {
  const { metafile } = await build({
    entryPoints: [manifest.bin.sallyport, manifest.exports["./client"].default],
    outdir: "unused",
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  const loaded = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ external, path }) => external && !/^(node:|<runtime>)/.test(path))
    .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)![0]);
  expect([...new Set(loaded)].sort()).toEqual(Object.keys(manifest.dependencies).sort());
});

test("the licences of bundled code, fonts and icons are written out", () => {
  const texts = readdirSync("dist/licenses").map((file) => readFileSync(join("dist/licenses", file), "utf8"));
  for (const terms of ["Bitstream Vera", "SIL Open Font License", "Lucide Icons", "\nhono ", "\nae-cvss-calculator "]) {
    expect(
      texts.some((text) => text.includes(terms)),
      terms,
    ).toBe(true);
  }
});
