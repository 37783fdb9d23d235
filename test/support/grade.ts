import { findCheck } from "../../src/engine/checks/catalog.ts";
import { classOf, matchesPath, PLANTED } from "../../src/practice/index.ts";

type Flaw = (typeof PLANTED)[number];

/** A finding that no validator refuted. */
export interface Reported {
  cwe: number;
  url: string;
  parameter: string | null;
  proved: boolean;
}

export function reportedIn(findings: any[]): Reported[] {
  return findings
    .filter((finding) => finding.validation_status !== "failed")
    .map((finding) => ({
      cwe: Number(finding.cwe_id.replace("CWE-", "")),
      url: finding.affected_endpoint,
      parameter: finding.affected_parameter,
      proved: finding.validation_status === "validated",
    }));
}

function describes({ cwe, url, parameter, proved }: Reported, flaw: Flaw): boolean {
  return (
    cwe === flaw.cwe &&
    proved === !flaw.candidate &&
    matchesPath(flaw.path, new URL(url).pathname) &&
    (flaw.parameter === null || flaw.parameter.toLowerCase() === parameter?.toLowerCase())
  );
}

/** Each flaw accounts for one finding, so a second finding of it is a false alarm. */
export function grade(reported: Reported[], flaws: Flaw[] = PLANTED) {
  const unexplained = [...reported];
  const found = flaws.filter((flaw) => {
    const index = unexplained.findIndex((finding) => describes(finding, flaw));
    return index >= 0 && unexplained.splice(index, 1);
  });
  const missed = flaws.filter((flaw) => !found.includes(flaw));
  const mistakes = [
    ...missed.map(({ id, cwe, path, parameter }) => `missed ${id}: CWE-${cwe} ${path} ${parameter ?? ""}`),
    ...unexplained.map(
      ({ cwe, url, parameter, proved }) =>
        `false${proved ? "" : " (unproved)"}: CWE-${cwe} ${new URL(url).pathname} ${parameter ?? ""}`,
    ),
  ];
  const classes = { found: found.map((it) => it.class), missed: missed.map((it) => it.class) };
  return { mistakes, classes: { ...classes, false: unexplained.map(({ cwe }) => classOf(cwe)) } };
}

/** One row for each class. A request counts in the class of the check that sent it. */
export function scoreTable({ classes }: ReturnType<typeof grade>, sent: { technique: string }[]) {
  const requests = sent.map(({ technique }) => {
    const check = findCheck(technique);
    return check ? classOf(check.cwe) : "Crawling and signing in";
  });
  const columns = Object.entries({ ...classes, requests });
  const row = (counts: (name: string) => boolean) =>
    Object.fromEntries(columns.map(([column, names]) => [column, names.filter(counts).length]));
  const names = [...new Set(columns.flatMap(([, names]) => names))].sort();
  return { ...Object.fromEntries(names.map((name) => [name, row((it) => it === name)])), All: row(() => true) };
}
