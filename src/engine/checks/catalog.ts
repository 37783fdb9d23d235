// Plain data with no imports, so that the api Worker can read it without loading a parser.

export interface CheckInfo {
  /** Permanent: findings, retests and Rules of Engagement refer to it. */
  id: string;
  title: string;
  cwe: number;
  wstg: readonly string[];
  /** ASVS 4.0.3. */
  asvs: readonly string[];
  attack: readonly string[];
  cvssVector: string;
  severity: "critical" | "high" | "medium" | "low" | "info";
  fix: string;
  references: readonly string[];
  /** The most requests that detector and validator may send together for one input, file, header or cookie. */
  requestBudget: number;
  /** Whether it sends values that a visitor would not. Such requests are of the approval class `exploit`. */
  active: boolean;
}

const cwe = (id: number): Pick<CheckInfo, "cwe" | "references"> => ({
  cwe: id,
  references: [`https://cwe.mitre.org/data/definitions/${id}.html`],
});

const HARDENING = {
  cvssVector: "CVSS:3.1/AV:N/AC:H/PR:N/UI:R/S:U/C:L/I:N/A:N",
  severity: "low",
  requestBudget: 10,
  active: false,
} as const;

const TABLE = [
  {
    id: "sql-injection",
    title: "SQL injection",
    ...cwe(89),
    wstg: ["WSTG-INPV-05"],
    asvs: ["V5.3.4", "V5.3.5"],
    attack: ["T1190"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H",
    severity: "critical",
    fix: "Pass every value to the database as a bound parameter, never as part of the SQL text. Choose column names and sort orders from a fixed list. Keep database errors out of responses.",
    requestBudget: 96,
    active: true,
  },
  {
    id: "path-traversal",
    title: "Path traversal",
    ...cwe(22),
    wstg: ["WSTG-ATHZ-01"],
    asvs: ["V12.3.1"],
    attack: ["T1190", "T1005"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N",
    severity: "high",
    fix: "Look files up by an id or in a fixed list. If a name must be accepted, resolve it to an absolute path and refuse it unless it lies inside the intended folder. Removing ../ is not enough.",
    requestBudget: 32,
    active: true,
  },
  {
    id: "exposed-file",
    title: "Exposed sensitive file",
    ...cwe(538),
    wstg: ["WSTG-CONF-03", "WSTG-CONF-04"],
    asvs: ["V4.3.2", "V12.5.1"],
    attack: ["T1552.001", "T1595.003"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N",
    severity: "high",
    fix: "Remove the file from the web root and keep it out of deployments. Have the server refuse dot files and backups. Replace every secret that the file held.",
    requestBudget: 12,
    active: true,
  },
  {
    id: "exposed-repository",
    title: "Exposed source repository",
    ...cwe(527),
    wstg: ["WSTG-CONF-04"],
    asvs: ["V4.3.2"],
    attack: ["T1213.003", "T1595.003"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N",
    severity: "high",
    fix: "Deploy a build, not a working copy, and have the server refuse .git and .svn. Replace every secret that was ever committed.",
    requestBudget: 12,
    active: true,
  },
  {
    id: "reflected-xss",
    title: "Reflected cross-site scripting",
    ...cwe(79),
    wstg: ["WSTG-INPV-01"],
    asvs: ["V5.3.1", "V5.3.3"],
    attack: ["T1189", "T1059.007"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N",
    severity: "medium",
    fix: "Encode the value for the place where it is written: HTML-encode text and quoted attributes, write data into scripts as JSON with < escaped, and allow only http and https in links. Prefer templates that encode by default.",
    requestBudget: 48,
    active: true,
  },
  {
    id: "open-redirect",
    title: "Open redirect",
    ...cwe(601),
    wstg: ["WSTG-CLNT-04"],
    asvs: ["V5.1.5"],
    attack: ["T1566.002"],
    cvssVector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N",
    severity: "medium",
    fix: "Resolve the destination against the site's own URL with a URL parser, and redirect only if its origin is exactly the site's or on a fixed list. Tests on a prefix or a substring can be passed.",
    requestBudget: 36,
    active: true,
  },
  {
    id: "missing-csp",
    title: "Missing Content-Security-Policy",
    ...cwe(693),
    wstg: ["WSTG-CONF-02"],
    asvs: ["V14.4.3"],
    attack: ["T1189"],
    ...HARDENING,
    fix: "Send a Content-Security-Policy with every page. Start from default-src 'self' and allow inline scripts by nonce or hash only.",
  },
  {
    id: "missing-frame-protection",
    title: "Missing protection against framing",
    ...cwe(1021),
    wstg: ["WSTG-CLNT-09"],
    asvs: ["V14.4.7"],
    attack: ["T1204.001"],
    ...HARDENING,
    cvssVector: "CVSS:3.1/AV:N/AC:H/PR:N/UI:R/S:U/C:N/I:L/A:N",
    fix: "Add frame-ancestors 'self' (or 'none') to the Content-Security-Policy header, or send X-Frame-Options: DENY.",
  },
  {
    id: "missing-nosniff",
    title: "Missing X-Content-Type-Options",
    ...cwe(693),
    wstg: ["WSTG-CONF-02"],
    asvs: ["V14.4.4"],
    attack: ["T1189"],
    ...HARDENING,
    fix: "Send X-Content-Type-Options: nosniff and a correct Content-Type with every response.",
  },
  {
    id: "missing-hsts",
    title: "Missing Strict-Transport-Security",
    ...cwe(319),
    wstg: ["WSTG-CONF-07"],
    asvs: ["V14.4.5"],
    attack: ["T1557"],
    ...HARDENING,
    fix: "Send Strict-Transport-Security: max-age=31536000 over HTTPS, and add includeSubDomains once every subdomain has HTTPS.",
  },
  {
    id: "cookie-without-httponly",
    title: "Session cookie without HttpOnly",
    ...cwe(1004),
    wstg: ["WSTG-SESS-02"],
    asvs: ["V3.4.2"],
    attack: ["T1539"],
    ...HARDENING,
    fix: "Set the HttpOnly attribute on the cookie.",
  },
  {
    id: "cookie-without-secure",
    title: "Session cookie without Secure",
    ...cwe(614),
    wstg: ["WSTG-SESS-02"],
    asvs: ["V3.4.1"],
    attack: ["T1539", "T1557"],
    ...HARDENING,
    fix: "Set the Secure attribute on the cookie.",
  },
  {
    id: "cookie-without-samesite",
    title: "Session cookie without SameSite",
    ...cwe(1275),
    wstg: ["WSTG-SESS-02"],
    asvs: ["V3.4.3"],
    attack: ["T1204.001"],
    ...HARDENING,
    cvssVector: "CVSS:3.1/AV:N/AC:H/PR:N/UI:R/S:U/C:N/I:L/A:N",
    fix: "Set SameSite=Lax or SameSite=Strict on the cookie.",
  },
] as const satisfies readonly CheckInfo[];

export type CheckId = (typeof TABLE)[number]["id"];

export const CHECKS: readonly CheckInfo[] = TABLE;

export function findCheck(id: string): CheckInfo | undefined {
  return CHECKS.find((check) => check.id === id);
}
