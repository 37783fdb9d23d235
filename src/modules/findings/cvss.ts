export interface Cvss {
  cvssVersion: string;
  cvssVector: string;
  cvssBaseScore: number;
  cvssSeverity: string;
}

function ratingOf(score: number): string {
  if (score >= 9) return "Critical";
  if (score >= 7) return "High";
  if (score >= 4) return "Medium";
  return score > 0 ? "Low" : "None";
}

/** Scores the CVSS 3.1 vector of a check. The calculator is large, so it loads on first use. */
export async function scoreVector(cvssVector: string): Promise<Cvss> {
  const { Cvss3P1 } = await import("ae-cvss-calculator");
  const cvssBaseScore = new Cvss3P1(cvssVector).calculateScores().base ?? 0;
  return { cvssVersion: "3.1", cvssVector, cvssBaseScore, cvssSeverity: ratingOf(cvssBaseScore) };
}
