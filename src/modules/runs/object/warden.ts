import type { Egress } from "../../../core/egress.ts";
import { VERSION } from "../../../core/version.ts";
import { createGate, type Gate } from "../../../engine/gate/gate.ts";
import type { Control, ControlState } from "../../../engine/gate/ports.ts";
import { isHarmful } from "../../../engine/index.ts";
import { Halt, type HaltReason } from "../../../engine/traffic.ts";
import type { Brief } from "../brief.ts";
import type { Journal } from "./journal.ts";
import type { RunLedger } from "./ledger.ts";

/** Holds a run's gate, and tells it what the record allows. */
export class Warden implements Control {
  readonly gate: Gate;
  halt: HaltReason | null = null;
  private state: ControlState | null = null;

  constructor(
    private readonly journal: Journal,
    ledger: RunLedger,
    egress: Egress,
  ) {
    const userAgent = `Sallyport/${VERSION} (run ${journal.state.runId})`;
    this.gate = createGate({ egress, ledger, control: this, userAgent, avoid: isHarmful });
  }

  obey({ terms, halt }: Brief): void {
    const next = terms && { ...terms, halt: null };
    // The gate compiles its scope again whenever it is given another object.
    if (JSON.stringify(next) !== JSON.stringify(this.state)) this.state = next;
    if (halt) void this.stop(halt);
  }

  /** Resolves once no request can start. */
  stop(reason: HaltReason): Promise<void> {
    this.halt ??= reason;
    return this.gate.stop(this.halt);
  }

  current(): ControlState {
    if (!this.state) throw new Halt("no_active_roe");
    return this.state;
  }

  /** Nobody can be asked, so what needs a person's approval is not sent. */
  async approve(): Promise<boolean> {
    return false;
  }

  violation(host: string, reason: string): void {
    this.journal.violation(host, reason);
  }
}
