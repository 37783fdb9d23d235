import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./project.mjs";

const SOURCE = join(ROOT, "src/client");
const OUTPUT = join(ROOT, "dist/client");

/** Every export is annotated, so each file's declarations can be written without the seconds of a type check. */
async function writeDeclarations(files) {
  const { default: ts } = await import("typescript");
  for (const file of files) {
    const source = readFileSync(join(SOURCE, file), "utf8");
    const { outputText, diagnostics } = file.endsWith("schema.ts")
      ? { outputText: source, diagnostics: [] }
      : ts.transpileDeclaration(source, { fileName: file, reportDiagnostics: true });
    if (diagnostics.length > 0) {
      throw new Error(`src/client/${file}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n")}`);
    }
    const target = join(OUTPUT, file.replace(/\.ts$/, ".d.ts"));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, outputText.replace(/(from "\.[^"]*)\.ts"/g, '$1.js"'));
  }
}

/** Builds `sallyport/client` as one module with no imports, and its declarations. */
export async function bundleSdk() {
  const esbuild = await import("esbuild");
  rmSync(OUTPUT, { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: ["src/client/index.ts"],
    outdir: OUTPUT,
    bundle: true,
    platform: "neutral",
    format: "esm",
    target: "es2022",
    metafile: true,
    logLevel: "silent",
  });
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  await writeDeclarations(files);
  return ["scripts/lib/sdk.mjs", ...files.map((file) => `src/client/${file}`), ...Object.keys(metafile.inputs)];
}
