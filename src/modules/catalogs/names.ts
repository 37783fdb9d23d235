import { CWE_NAMES } from "#cwe-names";

/** The ATT&CK® techniques that the checks name. © The MITRE Corporation, reproduced with its permission. */
const ATTACK_NAMES: Record<string, string> = {
  T1005: "Data from Local System",
  "T1059.007": "JavaScript",
  T1189: "Drive-by Compromise",
  T1190: "Exploit Public-Facing Application",
  "T1204.001": "Malicious Link",
  "T1213.003": "Code Repositories",
  T1539: "Steal Web Session Cookie",
  "T1552.001": "Credentials In Files",
  T1557: "Adversary-in-the-Middle",
  "T1566.002": "Spearphishing Link",
  "T1595.003": "Wordlist Scanning",
};

export function cweName(cwe: number): string | null {
  return CWE_NAMES[cwe] ?? null;
}

export function attackName(id: string): string | null {
  return ATTACK_NAMES[id] ?? null;
}
