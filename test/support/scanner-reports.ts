export const SHOP = "https://shop.invalid";

export const CSV_ROWS = [
  ["Title", "CweId", "Url", "Severity", "Description", "CVSSV3_score"],
  ["Injection in café search", "89", `${SHOP}/search`, "High", "Costs 5 €; really, it does", "7.5"],
  ["Old banner", "200", `${SHOP}/`, "Low", 'Says "1.0"\nand more', "3.1"],
];

export function csvOf(rows: string[][], delimiter = ","): string {
  const cell = (text: string) =>
    /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  return rows.map((row) => `${row.map(cell).join(delimiter)}\r\n`).join("");
}

export function zapAlert(
  pluginid: string,
  name: string,
  cweid: number,
  instances: object[],
  more: object = {},
): object {
  return { pluginid, name, cweid, riskcode: "2", confidence: "2", desc: "<p>One &amp; two</p>", instances, ...more };
}

export function zapReport(alerts: unknown[]): string {
  return JSON.stringify({ "@version": "2.16.1", site: [{ "@name": SHOP, alerts }] });
}

export function nucleiRecord(template: string, more: object = {}): string {
  return JSON.stringify({
    "template-id": template,
    info: { name: template, severity: "low" },
    "matched-at": SHOP,
    ...more,
  });
}

export function burpReport(name: string, { prolog = "", request = "" } = {}): string {
  return `${prolog}<issues burpVersion="2024.1"><issue><type>1049088</type><name>${name}</name><host>${SHOP}</host>
    <path>/find</path><location>/find [q parameter]</location><severity>High</severity>
    <issueDetail><![CDATA[<p>The <b>q</b> parameter takes &lt;tags&gt;.</p><ul><li>One</li></ul>]]></issueDetail>
    <vulnerabilityClassifications>CWE-89: SQL injection</vulnerabilityClassifications>
    <requestresponse><request base64="true">${btoa(request)}</request></requestresponse></issue></issues>`;
}
