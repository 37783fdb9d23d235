import { counted } from "../../../../core/words.ts";
import type { Severity } from "../../../../db/schema/findings.ts";
import type { Payload, ReportedFinding } from "../../payload.ts";
import type { Block, Cell } from "./model.ts";
import { day, heading, label, number, paragraph, reference } from "./words.ts";

// The schema's own list would bring Drizzle into the render Worker.
const WORST_FIRST: Severity[] = ["critical", "high", "medium", "low", "info"];

export function period({ pentest: { started_at, finished_at } }: Payload): string | null {
  if (!started_at) return null;
  const [first, last] = [day(started_at), day(finished_at ?? started_at)];
  return first === last ? first : `${first} to ${last}`;
}

export function outcome({ findings, ranking, summary }: Payload): string {
  if (findings.length === 0) return "No finding was confirmed.";
  const spread = WORST_FIRST.filter((severity) => summary.confirmed[severity] > 0).map(
    (severity) => `${number(summary.confirmed[severity])} ${severity === "info" ? "informational" : severity}`,
  );
  const confirmed = `${counted(findings.length, "finding")} ${findings.length === 1 ? "was" : "were"} confirmed`;
  const some = `${number(ranking.length)} of them ${ranking.length === 1 ? "is" : "are"}`;
  const all = findings.length === 1 ? "It is" : "All are";
  const open = ranking.length === 0 ? "None is" : ranking.length === findings.length ? all : some;
  return `${confirmed} (${spread.join(", ")}). ${open} still open.`;
}

export function incompleteNotice({ completeness, pentest }: Payload): Block[] {
  if (completeness.complete) return [];
  const lines = [
    ...completeness.gaps,
    ...(pentest.kill_reason ? [`Reason given for the stop: ${pentest.kill_reason}`] : []),
    "What was not tested may hold flaws that this report does not show.",
  ];
  return [{ kind: "notice", tone: "warning", title: "This test is incomplete", text: lines.join("\n") }];
}

function unconfirmedNote({ summary: { unconfirmed }, profile }: Payload): Block[] {
  if (unconfirmed === 0) return [];
  const waiting = `${counted(unconfirmed, "further result")} ${unconfirmed === 1 ? "awaits" : "await"} confirmation.`;
  const place = profile.include_unvalidated_appendix ? "are listed in the appendix" : "are not listed";
  return [paragraph(`${waiting} Such results ${place}, and count in no figure of this report.`)];
}

/** An incomplete test that found nothing has not shown that there is no risk. */
function riskFigure({ summary: { risk_score }, completeness }: Payload): { label: string; value: string } {
  if (risk_score.score === 0 && !completeness.complete) return { label: "Risk", value: "Unrated" };
  return { label: `Risk (score ${risk_score.score})`, value: label(risk_score.level) };
}

export function summarySection(payload: Payload): Block[] {
  const { pentest, summary, findings, ranking, scope_receipt } = payload;
  const first = findings.find(({ id }) => id === ranking[0]);
  const subject = `${pentest.type === "api" ? "API" : "web application"} penetration test “${pentest.name}”`;
  const opening = `This report covers the ${subject}, with ${counted(pentest.assets.length, "asset")} in scope.`;
  return [
    heading(1, "Summary"),
    paragraph(`${opening} ${outcome(payload)}`),
    ...(first ? [paragraph(`The first to fix is ${reference(first)}: ${first.vulnerability}`)] : []),
    {
      kind: "figures",
      figures: [
        riskFigure(payload),
        { label: "Confirmed findings", value: number(findings.length) },
        { label: "Still open", value: number(ranking.length) },
        { label: "Requests sent", value: number(scope_receipt.requests_sent) },
      ],
    },
    heading(3, "Confirmed findings by severity"),
    {
      kind: "chart",
      bars: WORST_FIRST.map((severity) => {
        const [value, open] = [summary.confirmed[severity], summary.open[severity]];
        return { severity, value, note: open === value ? number(value) : `${number(value)} (${number(open)} open)` };
      }),
    },
    ...unconfirmedNote(payload),
  ];
}

interface Signal {
  title: string;
  share: number;
  of(finding: ReportedFinding): string | undefined;
}

/** A column that would be empty for every finding is left out, and the titles get its room. */
const SIGNALS: Signal[] = [
  { title: "KEV", share: 7, of: (finding) => (finding.cisa_kev ? "Yes" : undefined) },
  { title: "EPSS", share: 8, of: (finding) => finding.epss_score?.toFixed(3) },
  { title: "CVSS", share: 8, of: (finding) => finding.cvss_base_score?.toFixed(1) },
  { title: "Due", share: 14, of: (finding) => finding.due_date?.slice(0, 10) },
];

export function rankingSection({ findings, ranking }: Payload): Block[] {
  const title = heading(1, "Remediation ranking");
  if (ranking.length === 0) return [title, paragraph("No confirmed finding is open, so there is nothing to rank.")];
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const ranked = ranking.flatMap((id) => byId.get(id) ?? []);
  const signals = SIGNALS.filter((signal) => ranked.some(signal.of));
  const columns = [
    { title: "#", share: 7 },
    { title: "Finding", share: signals.reduce((rest, { share }) => rest - share, 80) },
    { title: "Severity", share: 13 },
    ...signals,
  ];
  const rows = ranked.map((finding, index): Cell[] => [
    String(index + 1),
    `${reference(finding)}  ${finding.vulnerability}`,
    { severity: finding.severity },
    ...signals.map((signal) => signal.of(finding) ?? "–"),
  ]);
  return [
    title,
    paragraph(
      "Open findings, in the order in which to fix them: first any that are known to be exploited (CISA KEV), " +
        "then by the likelihood of exploitation where it is published (EPSS), then by severity (CVSS).",
    ),
    { kind: "table", columns, rows },
  ];
}
