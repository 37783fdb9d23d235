import type { ReactNode } from "react";
import { useApi } from "../../../api/index.ts";
import { Badge, Facts, Outside, Time } from "../../../ui/display.tsx";
import { words } from "../../../ui/format.ts";
import { Notice } from "../../../ui/notice.tsx";
import { Card } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { type Finding, idsOf } from "../finding.tsx";

function each(values: string[], show: (value: string) => ReactNode = (value) => value): ReactNode {
  return values.length > 0 && [...new Set(values)].map((value) => <div key={value}>{show(value)}</div>);
}

export function References({ finding }: { finding: Finding }): ReactNode {
  const { cwe_id, cvss_base_score, epss_score } = finding;
  const cwePage = cwe_id && `https://cwe.mitre.org/data/definitions/${cwe_id.replace(/\D/g, "")}.html`;
  const techniques = finding.mitre_attack_technique_names as Record<string, string | null>;
  return (
    <Card title="References">
      <Facts
        facts={{
          CVSS:
            cvss_base_score === null ? "Not scored" : `${cvss_base_score.toFixed(1)} ${finding.cvss_severity ?? ""}`,
          Vector: finding.cvss_vector && <code>{finding.cvss_vector}</code>,
          "Rated so as": finding.severity_override_reason,
          Weakness: cwePage && (
            <>
              <Outside href={cwePage}>{cwe_id}</Outside> {finding.cwe_name}
            </>
          ),
          CVE: each(finding.cve_ids, (id) => <Outside href={`https://www.cve.org/CVERecord?id=${id}`}>{id}</Outside>),
          EPSS: epss_score !== null && `${(epss_score * 100).toFixed(1)}% chance of attack in 30 days`,
          "CISA KEV": finding.cisa_kev && <Badge tone="bad">Known to be exploited</Badge>,
          "ATT&CK": each(finding.mitre_attack_techniques, (id) => (
            <>
              <Outside href={`https://attack.mitre.org/techniques/${id.replace(".", "/")}/`}>{id}</Outside>{" "}
              {techniques[id]}
            </>
          )),
          WSTG: each(finding.owasp_wstg_ids),
          ASVS: each(finding.owasp_asvs_ids),
          Links: each(
            finding.reference_urls.filter((url) => url !== cwePage),
            (url) => <Outside href={url} />,
          ),
        }}
      />
    </Card>
  );
}

export function Provenance({ finding }: { finding: Finding }): ReactNode {
  return (
    <Card title="Provenance">
      <Loaded query={useApi("findings.provenance", idsOf(finding), { staleTime: 60_000 })}>
        {({ evidence_intact, evidence_sha256, origin, validation }) => (
          <>
            {evidence_intact && <Notice tone="good">The evidence is intact: it matches its recorded digest.</Notice>}
            {evidence_intact === false && <Notice tone="bad">The evidence has changed since it was recorded.</Notice>}
            <Facts
              facts={{
                Source: words(origin.agent_role),
                Model: origin.provider === "builtin" ? "None: built-in checks" : origin.model_alias,
                Found: <Time value={origin.discovered_at} exact />,
                Decided: validation.validated_at && <Time value={validation.validated_at} exact />,
                Method: validation.method && words(validation.method.replaceAll("-", " ")),
                Confidence: `${validation.confidence_score}%`,
                "SHA-256": evidence_sha256 && <code>{evidence_sha256}</code>,
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
