import { burpReport, CSV_ROWS, csvOf, nucleiRecord, SHOP, zapAlert, zapReport } from "../../support/scanner-reports.ts";
import type { Grammar } from "../mutations.ts";

const VECTOR = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H";
const REQUEST = "POST /find?q=1 HTTP/1.1\r\nCookie: id=1\r\n\r\npassword=a&q=1";

const rule = { id: "R1", help: { text: "Fix it" }, properties: { "security-severity": "7.5", tags: ["cwe-79"] } };
const place = { physicalLocation: { artifactLocation: { index: 0 }, region: { startLine: 3 } } };
const sarif = (name: string) => ({
  runs: [
    {
      tool: { driver: { name, rules: [rule] } },
      artifacts: [{ location: { uri: "src/a.js" } }],
      results: [{ ruleIndex: 0, level: "error", message: { text: "A flaw" }, locations: [place], properties: {} }],
    },
  ],
});
const row = {
  title: "Injection",
  severity: "High",
  description: "See CVE-2020-1234",
  cwe: 89,
  cvssv3: VECTOR,
  references: SHOP,
  steps_to_reproduce: ["Ask"],
  endpoints: [`${SHOP}/a?q=1`, { protocol: "https", host: "shop.invalid", port: 8443, path: "b" }],
};
const info = { name: "Leak", severity: "low", description: "It leaks", classification: { "cvss-metrics": VECTOR } };
const nuclei = nucleiRecord("git-config", {
  info,
  request: REQUEST,
  response: "HTTP/1.1 200 OK",
  host: "shop.invalid",
});

export const reports: Grammar = {
  samples: [
    JSON.stringify(sarif("Linter")),
    JSON.stringify(sarif("Sallyport")),
    JSON.stringify({ findings: [row] }),
    JSON.stringify([{ ...row, finding_fingerprint: "a".repeat(64) }]),
    zapReport([zapAlert("40018", "SQL Injection", 89, [{ uri: SHOP, param: "q", "request-header": REQUEST }])]),
    `<?xml version="1.0" encoding="UTF-8"?><OWASPZAPReport><site><alertitem><name>Banner</name><riskcode>1</riskcode>
      <desc>&lt;p&gt;Old&lt;/p&gt;</desc><instances><instance><uri>${SHOP}</uri></instance></instances></alertitem></site></OWASPZAPReport>`,
    burpReport("SQL injection", { request: REQUEST, prolog: '<!DOCTYPE issues [<!ENTITY a "&a;&a;">]>' }),
    `${nuclei}\n${nucleiRecord("banner")}\n`,
    `[${nuclei}]`,
    csvOf(CSV_ROWS),
    `sep=;\r\n${csvOf(CSV_ROWS, ";")}`,
  ],
  words: [
    ...["value=", "name=", "token", "eyJ-", "cookie:", "://", "-----BEGIN ", "CWE-", "CVE-2020-§", "http://a/§ "],
    ...["<p>", "<![CDATA[", "<!--", "&a;", "<instance/>", "{},", '"k§":1,', "a,low\\n", "\\n"],
  ],
  nests: [
    ["[", "]"],
    ['{"a":', "}"],
    ["<b>", "</b>"],
    ["<b>", ""],
  ],
};
