import type { Audience, Methodology, ReportFormat } from "../../db/schema/reports.ts";

export interface Profile {
  methodology: Methodology;
  audience: Audience;
  formats: ReportFormat[];
  includeUnvalidatedAppendix: boolean;
}

export const DEFAULT_PROFILE: Profile = {
  methodology: "wstg",
  audience: "technical",
  formats: ["pdf", "json"],
  includeUnvalidatedAppendix: false,
};
