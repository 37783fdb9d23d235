import { createHash } from "node:crypto";
import { isHarmful, isHarmfulForm, isHarmfulLabel } from "../crawl/harm.ts";
import { type Link, readPage } from "../crawl/page.ts";
import { handlerShape, isWorthReading, pageShape } from "../crawl/urls.ts";
import { isHtml, redirectTarget } from "../probe/answer.ts";
import { type Endpoint, formEndpoint, urlOf } from "../probe/endpoint.ts";
import { maskText } from "../probe/excerpt.ts";
import type { TargetResponse, Traffic } from "../traffic.ts";
import type { Note, Task, TaskResult } from "../work.ts";

const PAGES_PER_SHAPE = 8;
const MAX_TASKS = 1000;
const MAX_ENDPOINT_CHARACTERS = 8000;

/** Of several examples of one input, the one with the lowest rank is probed. */
export const RANK = { workingLink: 0, form: 1, otherLink: 2 } as const;

export function crawlTask(url: URL): Task {
  return { key: `crawl:${url.href}`, tool: "crawl", target: url.href, input: { url: url.href } };
}

/** Gathers what one task found, and turns it into further tasks and notes. */
export class Discovery {
  private readonly tasks = new Map<string, Task>();
  private readonly notes = new Map<string, Note>();
  private readonly shapes = new Map<string, number>();

  constructor(private readonly traffic: Traffic) {}

  queue(tasks: Task[]): void {
    for (const task of tasks)
      if (this.tasks.size < MAX_TASKS && !this.tasks.has(task.key)) this.tasks.set(task.key, task);
  }

  /** Whether a link may be requested. It notes why not. */
  admits({ url, label }: Link): boolean {
    if (!this.traffic.inScope(url)) {
      this.note(`outside:${new URL(url).host}`, true);
      return false;
    }
    if (isHarmful(url) || isHarmfulLabel(label)) {
      this.note(`skipped:GET ${pageShape(new URL(url))}`, { method: "GET", url: maskText(url) });
      return false;
    }
    return isWorthReading(new URL(url));
  }

  crawl(link: Link): void {
    const url = new URL(link.url);
    const task = crawlTask(url);
    if (this.tasks.has(task.key) || !this.admits(link)) return;
    const shape = pageShape(url);
    const count = this.shapes.get(shape) ?? 0;
    if (count >= PAGES_PER_SHAPE) return;
    this.shapes.set(shape, count + 1);
    this.queue([{ ...task, group: { name: `page:${shape}`, limit: PAGES_PER_SHAPE } }]);
  }

  /** Notes an example of an endpoint. Its key sorts the same whichever task writes first. */
  endpoint(endpoint: Endpoint, rank: number): void {
    const json = JSON.stringify(endpoint);
    // Postgres cannot store a NUL, and the endpoint becomes part of a finding.
    if (json.length > MAX_ENDPOINT_CHARACTERS || json.includes("\\u0000")) return;
    if (endpoint.method === "GET" && endpoint.fields.length === 0) return;
    const url = urlOf(endpoint);
    const shape = `${endpoint.method} ${handlerShape(new URL(url))}`;
    const digest = createHash("sha256").update(json).digest("hex").slice(0, 12);
    this.note(`endpoint:${shape} ${rank} ${url.slice(0, 200)} ${digest}`, endpoint);
    this.queue([
      { key: `map:${shape}`, tool: "map_inputs", target: `${endpoint.method} ${endpoint.url}`, input: { shape } },
    ]);
  }

  /** Notes a response's forms and returns its links, among them where it redirects and what its GET forms ask for. */
  read(response: TargetResponse): Link[] {
    const redirect = redirectTarget(response);
    if (redirect) return [{ url: redirect.href, label: "" }];
    if (!isHtml(response)) return [];
    const { links, forms } = readPage(response.body, response.url);
    for (const form of forms) {
      if (!this.traffic.inScope(form.action)) {
        this.note(`outside:${new URL(form.action).host}`, true);
      } else if (isHarmfulForm(form)) {
        this.note(`skipped:${form.method} ${pageShape(new URL(form.action))}`, {
          method: form.method,
          url: maskText(form.action),
        });
      } else {
        const endpoint = formEndpoint(form, response.url);
        this.endpoint(endpoint, RANK.form);
        const plain = form.method === "GET" && endpoint.fields.every(({ role }) => role !== "token");
        if (plain) links.push({ url: urlOf(endpoint), label: "" });
      }
    }
    return links;
  }

  note(key: string, value: unknown): void {
    this.notes.set(key, { key, value });
  }

  result(notes: Note[] = []): TaskResult {
    return { tasks: [...this.tasks.values()], notes: [...this.notes.values(), ...notes], observations: [] };
  }
}
