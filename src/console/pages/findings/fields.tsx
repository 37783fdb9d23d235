import type { ReactNode } from "react";
import { SEVERITIES } from "../../../client/vocabulary.ts";
import type { Body } from "../../api/index.ts";
import { Input, Select, TextArea } from "../../ui/fields.tsx";
import type { Entered } from "../../ui/form.tsx";
import type { Finding } from "./finding.tsx";

type Written = Omit<Body<"findings.create">, "affected_asset_value">;

export function writtenOf(form: Entered): Written {
  const orNull = (name: string): string | null => form.optional(name) ?? null;
  const lines = (name: string): string[] =>
    form
      .text(name)
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  return {
    vulnerability: form.text("vulnerability"),
    description: form.text("description"),
    severity: form.choice<Finding["severity"]>("severity") || undefined,
    resolution: orNull("resolution"),
    affected_endpoint: orNull("affected_endpoint"),
    affected_parameter: orNull("affected_parameter"),
    cvss_vector: orNull("cvss_vector"),
    severity_override_reason: orNull("severity_override_reason"),
    cwe_id: orNull("cwe_id"),
    cve_ids: form.list("cve_ids"),
    reference_urls: lines("reference_urls"),
    reproduction_steps: { steps: lines("reproduction_steps") },
  };
}

/** Only what was changed, so that a teammate's edit to another field stands and the severity can follow the vector. */
export function editsOf(form: Entered, finding: Finding): Partial<Written> {
  return Object.fromEntries(
    Object.entries(writtenOf(form)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(finding[name as keyof Finding]),
    ),
  );
}

export function FindingFields({ finding }: { finding?: Finding }): ReactNode {
  const field = (name: keyof Finding): { name: string; defaultValue: string } => ({
    name,
    defaultValue: String(finding?.[name] ?? ""),
  });
  return (
    <>
      <Input {...field("vulnerability")} label="Title" required />
      <div className="grid">
        <Input {...field("affected_endpoint")} label="Address" placeholder="/orders" />
        <Input {...field("affected_parameter")} label="Parameter" />
        <Select
          {...field("severity")}
          label="Severity"
          options={finding ? SEVERITIES : [...SEVERITIES, { value: "", label: "From the CVSS vector" }]}
          defaultValue={finding?.severity ?? "medium"}
        />
        <Input {...field("cvss_vector")} label="CVSS vector" placeholder="CVSS:3.1/AV:N/AC:L/…" />
        <Input {...field("cwe_id")} label="CWE" placeholder="CWE-79" />
        <Input {...field("cve_ids")} label="CVEs" placeholder="Separated by commas" />
      </div>
      <Input
        {...field("severity_override_reason")}
        label="Reason for the rating"
        hint="Needed only when the severity differs from that of the CVSS vector."
      />
      <TextArea {...field("description")} label="What it is" />
      <TextArea {...field("resolution")} label="How to fix it" />
      <div className="grid">
        <TextArea
          name="reproduction_steps"
          label="Steps to reproduce"
          hint="One on each line."
          defaultValue={finding?.reproduction_steps.steps.join("\n")}
        />
        <TextArea
          name="reference_urls"
          label="Links"
          hint="One on each line."
          defaultValue={finding?.reference_urls.join("\n")}
        />
      </div>
    </>
  );
}
