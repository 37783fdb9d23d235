import { describe, expect, test } from "vitest";
import { findingRow, payloadOf, runRow, type Scenario } from "../support/report-record.ts";

describe("ranking", () => {
  test("KEV comes before EPSS, EPSS before CVSS, and severity stands in for a missing score", () => {
    const findings = [
      findingRow(1, { cvssBaseScore: 5.3, severity: "medium" }),
      findingRow(2, { cvssBaseScore: 9.8, severity: "critical" }),
      findingRow(3, { cvssBaseScore: 4, epssScore: 0.4 }),
      findingRow(4, { cvssBaseScore: 3, cisaKev: true }),
      findingRow(5, { cvssBaseScore: null, severity: "high" }),
    ];
    expect(payloadOf({ findings }).ranking).toEqual([4, 3, 2, 5, 1]);
  });

  test("a closed finding stays in the body, but not in the ranking or the risk", () => {
    const payload = payloadOf({
      findings: [
        findingRow(1, { status: "resolved", severity: "critical", cisaKev: true }),
        findingRow(2, { status: "in_progress", validationStatus: "legacy", severity: "low" }),
        findingRow(3, { status: "accepted_risk" }),
      ],
    });
    expect(payload.ranking).toEqual([2]);
    expect(payload.findings.map(({ id }) => id)).toEqual([2, 1, 3]);
    expect(payload.summary.risk_score).toEqual({ score: 10, level: "low" });
  });
});

test.each([
  ["technical", false, []],
  ["technical", true, [2, 3, 4]],
  ["attestation", true, [2, 3, 4]],
  ["executive", true, []],
] as const)("for the %s audience with the appendix %s, it holds %j", (audience, includeUnvalidatedAppendix, ids) => {
  const findings = (["validated", "unvalidated", "needs_manual_review", "not_validatable"] as const).map(
    (validationStatus, index) => findingRow(index + 1, { validationStatus }),
  );
  const payload = payloadOf({
    findings,
    profile: { audience, include_unvalidated_appendix: includeUnvalidatedAppendix },
  });
  expect(payload.unvalidated_appendix.map(({ id }) => id)).toEqual(ids);
  expect(payload.ranking).toEqual([1]);
  expect(payload.summary.unconfirmed).toBe(3);
});

test("the executive payload holds no HTTP message", () => {
  expect(JSON.stringify(payloadOf())).toContain("HTTP/1.1");
  expect(JSON.stringify(payloadOf({ profile: { audience: "executive" } }))).not.toContain("HTTP/1.1");
});

test("the receipt adds up the runs, and a failed retest leaves the test complete", () => {
  const lastRequestAt = new Date("2027-04-01T10:00:00Z");
  const retest = runRow({ id: 2, kind: "retest", status: "failed", requestsSent: 6, peakRps: 3, lastRequestAt });
  const payload = payloadOf({ runs: [runRow(), retest] });
  expect(payload.scope_receipt).toMatchObject({
    requests_sent: 1240,
    requests_blocked: 10,
    requests_unknown: 2,
    peak_rps: 9,
    last_request_at: "2027-04-01 10:00:00",
  });
  expect(payload.completeness).toEqual({ complete: true, gaps: [] });
});

test.each<[string, Scenario]>([
  ["left 3 tasks unfinished", { runs: [runRow({ tasksUnfinished: 3 })] }],
  ["ceiling on requests", { runs: [runRow({ stopReason: "request_ceiling" })] }],
  ["failed: target unhealthy", { runs: [runRow({ status: "failed", stopReason: "target_unhealthy" })] }],
  ["sent no request", { runs: [runRow({ requestsSent: 0 })] }],
  ["No test was run", { runs: [] }],
  ["Phase 3 was not run", { runs: [1, 2].map((phaseId) => runRow({ kind: "guided", phaseId })) }],
  ["emergency stop", { pentest: { status: "killed" } }],
])("an incomplete test says why: %s", (reason, scenario) => {
  expect(payloadOf(scenario).completeness).toEqual({ complete: false, gaps: [expect.stringContaining(reason)] });
});

test.each([
  ["killed", true],
  ["completed", false],
] as const)("a pentest with a kill that was archived as %s is interrupted: %s", (archivedFrom, interrupted) => {
  const { pentest } = payloadOf({ pentest: { status: "archived", archivedFrom, killRequestedAt: new Date() } });
  expect(pentest.interrupted).toBe(interrupted);
});
