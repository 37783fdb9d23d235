import type { Finding } from "../finding.tsx";
import type { Owner } from "../owner.ts";

export interface PartProps {
  finding: Finding;
  owner: Owner;
}
