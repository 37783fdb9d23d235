import { GAP, type Gap, type Note, type Notebook, type Phase, type Task, TOOL_PHASES } from "../../../engine/work.ts";
import { fitsInRow, type Storage } from "./storage.ts";

/** A task that fails this often, or takes its object down with it, is given up. */
const MAX_ATTEMPTS = 5;
const TOO_LARGE: Gap = { kind: "ceiling", detail: "An address or value of over 2 MB was left out." };

export interface Claimed extends Task {
  id: number;
  phase: Phase;
  attempts: number;
}

/** Why a task that ran did not finish: the target's trouble, a refusal, or a technique that the rules forbid. */
export type Shortfall = "stalled" | "blocked" | "excluded";

/** `parked` waits for an approval. `abandoned` ran out of attempts, and `unassigned` had no agent. */
type Open = "waiting" | "running" | "parked";
type Closed = "done" | "abandoned" | "unassigned" | Shortfall;

/** The tasks and notes of one book. */
export class WorkQueue implements Notebook {
  /** Counting rows after each task would make a large crawl quadratic. */
  private readonly tally = new Map<Phase, { total: number; closed: number }>();

  constructor(
    private readonly storage: Storage,
    private readonly book: string,
  ) {
    storage.run(
      "update tasks set stage = iif(attempts < ?, 'waiting', 'abandoned') where book = ? and stage = 'running'",
      MAX_ATTEMPTS,
      book,
    );
    const counts =
      "select phase, count(*) as total, sum(stage not in ('waiting', 'parked')) as closed from tasks where book = ? group by phase";
    for (const { phase, ...count } of storage.rows<{ phase: Phase; total: number; closed: number }>(counts, book)) {
      this.tally.set(phase, count);
    }
  }

  add(tasks: Task[]): void {
    for (const { key, tool, target, input, group } of tasks) {
      const phase = TOOL_PHASES[tool];
      const row = [this.book, key, phase, tool, target, JSON.stringify(input ?? null), group?.name ?? null];
      if (!this.admits(row)) continue;
      const inGroup = "select count(*) from tasks where book = ? and group_name = ?";
      if (group && this.storage.number(inGroup, this.book, group.name) >= group.limit) continue;
      const added = this.storage.rows(
        `insert or ignore into tasks (book, key, phase, tool, target, input, group_name, stage, attempts)
         values (?, ?, ?, ?, ?, ?, ?, 'waiting', 0) returning id`,
        ...row,
      );
      this.countOf(phase).total += added.length;
    }
  }

  claim(phase: Phase): Claimed | undefined {
    const [row] = this.storage.rows<Claimed & { input: string }>(
      `update tasks set stage = 'running', attempts = attempts + 1
       where id = (select id from tasks where book = ? and phase = ? and stage = 'waiting' order by id limit 1)
       returning id, phase, key, tool, target, input, attempts`,
      this.book,
      phase,
    );
    return row && { ...row, input: JSON.parse(row.input) };
  }

  close(task: Claimed, stage: Closed): void {
    this.storage.run("update tasks set stage = ? where id = ?", stage, task.id);
    this.countOf(task.phase).closed++;
  }

  /** Puts back a task that could not go on, which is no fault of its own. */
  setAside(task: Claimed, stage: "waiting" | "parked"): void {
    this.storage.run("update tasks set stage = ?, attempts = attempts - 1 where id = ?", stage, task.id);
  }

  requeue(stage: "parked" | "stalled", phase: Phase): void {
    const statement = "update tasks set stage = 'waiting' where book = ? and phase = ? and stage = ? returning 1";
    const { length } = this.storage.rows(statement, this.book, phase, stage);
    if (stage === "stalled") this.countOf(phase).closed -= length;
  }

  retry(task: Claimed): void {
    if (task.attempts >= MAX_ATTEMPTS) this.close(task, "abandoned");
    else this.storage.run("update tasks set stage = 'waiting' where id = ?", task.id);
  }

  has(phase: Phase, stage: Open | Closed): boolean {
    return (
      this.storage.number(
        "select 1 from tasks where book = ? and phase = ? and stage = ? limit 1",
        this.book,
        phase,
        stage,
      ) > 0
    );
  }

  /** Call it with no task under way. */
  isOver(phase: Phase): boolean {
    return !this.has(phase, "waiting") && !this.has(phase, "parked");
  }

  /** The share of a phase's known tasks that is behind it. */
  share(phase: Phase): number {
    const { total, closed } = this.countOf(phase);
    return total === 0 ? 0 : closed / total;
  }

  doneWith(tools: string[]): number {
    const statement =
      "select count(*) from tasks where book = ? and stage = 'done' and tool in (select value from json_each(?))";
    return this.storage.number(statement, this.book, JSON.stringify(tools));
  }

  /** A technique that the rules forbid was left out on purpose, and is not counted. */
  unfinished(upTo: Phase): { stage: Open | Closed; count: number; example: string }[] {
    const statement = `select iif(stage = 'parked', 'waiting', stage) as stage, count(*) as count, substr(min(target), 1, 200) as example
      from tasks where book = ? and phase <= ? and stage not in ('done', 'excluded') group by 1`;
    return this.storage.rows(statement, this.book, upTo);
  }

  write(notes: Note[]): void {
    for (const { key, value } of notes) {
      const row = [this.book, key, JSON.stringify(value ?? null)];
      if (this.admits(row)) this.storage.run("insert or replace into notes values (?, ?, ?)", ...row);
    }
  }

  get(key: string): unknown {
    const [row] = this.storage.rows<{ value: string }>(
      "select value from notes where book = ? and key = ?",
      this.book,
      key,
    );
    return row && JSON.parse(row.value);
  }

  list(prefix: string, limit: number): Note[] {
    // A range, because a LIKE pattern may be only 50 bytes long here.
    const statement = "select key, value from notes where book = ? and key >= ? and key < ? order by key limit ?";
    const rows = this.storage.rows<{ key: string; value: string }>(
      statement,
      this.book,
      prefix,
      `${prefix}\u{10FFFF}`,
      limit,
    );
    return rows.map(({ key, value }) => ({ key, value: JSON.parse(value) }));
  }

  /** A row that is too large becomes a gap, so that it does not take the rest of its task's results with it. */
  private admits(row: Parameters<typeof fitsInRow>[0]): boolean {
    if (fitsInRow(row)) return true;
    this.write([{ key: `${GAP}ceiling row size`, value: TOO_LARGE }]);
    return false;
  }

  private countOf(phase: Phase): { total: number; closed: number } {
    const count = this.tally.get(phase) ?? { total: 0, closed: 0 };
    this.tally.set(phase, count);
    return count;
  }
}
