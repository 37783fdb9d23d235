import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "./project.mjs";

/** Every file that the console is made from. Its pages are found by a pattern, so a new file counts too. */
export function consoleSources() {
  return ["src/console", "src/client"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => relative(ROOT, join(entry.parentPath, entry.name)))
    .sort();
}

/** Builds the console and the API reference into the api Worker's static assets. */
export async function bundleConsole() {
  const { build } = await import("vite");
  const root = join(ROOT, "src/console");
  // Vite reads this, and a test run or a shell may have set it to something else.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  const { output } = await build({
    root,
    configFile: false,
    envDir: false,
    logLevel: "error",
    build: {
      outDir: join(ROOT, "dist/public"),
      emptyOutDir: true,
      reportCompressedSize: false,
      // The Content-Security-Policy allows no font or script from a data: URL.
      assetsInlineLimit: 0,
      modulePreload: { polyfill: false },
      rolldownOptions: { input: { console: join(root, "console.html"), docs: join(root, "docs.html") } },
    },
  });
  if (NODE_ENV === undefined) delete process.env.NODE_ENV;
  else process.env.NODE_ENV = NODE_ENV;
  const libraries = output.flatMap(({ moduleIds = [] }) => moduleIds).filter((id) => id.includes("node_modules/"));
  return ["scripts/lib/console.mjs", ...libraries];
}
