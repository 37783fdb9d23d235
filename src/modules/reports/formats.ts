import type { ReportFormat } from "../../db/schema/reports.ts";

export const FILE_TYPES: Record<ReportFormat, { contentType: string; extension: string }> = {
  pdf: { contentType: "application/pdf", extension: "pdf" },
  json: { contentType: "application/json", extension: "json" },
};
