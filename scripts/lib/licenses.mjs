import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT, readJson } from "./project.mjs";

// Fonts are copied beside a bundle, so the bundlers do not list them as inputs.
const FONTS = { render: ["node_modules/dejavu-fonts-ttf/"], console: ["node_modules/@fontsource-variable/inter/"] };
const PACKAGE_FOLDER = /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+(?=\/)/;
const RULE = "=".repeat(80);

function termsIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").trim())
    .join("\n\n");
}

/** Writes dist/licenses/NAME.txt, with the terms of each package that a bundle holds code or fonts of. */
export function writeLicenses(bundle, inputs) {
  const folders = [...inputs, ...(FONTS[bundle] ?? [])].flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []);
  const packagesByTerms = new Map();
  for (const folder of new Set(folders.map((found) => resolve(ROOT, found)).sort())) {
    const manifest = readJson(join(folder, "package.json"));
    if (!manifest) continue;
    const terms = termsIn(folder) || "Published with no licence file. The licence named is that of its package.json.";
    const title = `${manifest.name} ${manifest.version} (${manifest.license ?? "see below"})`;
    packagesByTerms.set(terms, [...(packagesByTerms.get(terms) ?? []), title]);
  }
  if (packagesByTerms.size === 0) return;
  const sections = [...packagesByTerms].map(([terms, titles]) => [RULE, ...titles, RULE, terms, ""].join("\n"));
  mkdirSync(join(ROOT, "dist/licenses"), { recursive: true });
  writeFileSync(join(ROOT, "dist/licenses", `${bundle}.txt`), sections.join("\n"));
}
