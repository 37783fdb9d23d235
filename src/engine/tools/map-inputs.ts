import { z } from "zod";
import { isRouting, pathShape } from "../crawl/urls.ts";
import { Endpoint, linkEndpoint } from "../probe/endpoint.ts";
import { Prober, Unanswered } from "../probe/prober.ts";
import { type Task, type TaskResult, TOOL_PHASES, UNTESTED, type Workbench } from "../work.ts";
import { checkTasks } from "./checking.ts";
import { Discovery, RANK } from "./discovery.ts";

const MAX_EXAMPLES = 500;
const MAX_INPUTS = 50;
const TRACKING = /^(utm_\w+|fbclid|gclid|_)$/;

/** Turns the crawler's examples of one endpoint into a task for each input and check, and tries a form once. */
export async function mapInputs(task: Task, bench: Workbench): Promise<TaskResult> {
  const { shape } = z.object({ shape: z.string() }).parse(task.input);
  const examples = bench.notebook.list(`endpoint:${shape} `, MAX_EXAMPLES).map((note) => Endpoint.parse(note.value));
  const found = new Discovery(bench.traffic);

  const keys = new Set<string>();
  for (const endpoint of examples) {
    for (const { place, name, value, role } of endpoint.fields) {
      // A parameter that chooses the page is one input, whichever page it chooses.
      const routes = place === "query" && isRouting(name, value);
      const key = `${routes ? `${endpoint.method} ${pathShape(new URL(endpoint.url))}` : shape} ${place} ${name}`;
      if (role !== "data" || TRACKING.test(name) || keys.has(key) || keys.size >= MAX_INPUTS) continue;
      keys.add(key);
      found.queue(checkTasks({ kind: "input", key, input: { endpoint, place, name, value } }));
    }
  }

  const [endpoint] = examples;
  if (!endpoint) return found.result();
  const shownAt = endpoint.method === "POST" && endpoint.formPage ? [endpoint.formPage] : [];
  found.queue(checkTasks({ kind: "endpoint", key: shape, endpoint: { ...endpoint, shownAt } }));
  if (endpoint.method !== "POST") return found.result();
  const prober = new Prober(bench, { technique: "map_inputs", references: ["WSTG-INFO-06"], classes: [] }, 10);
  try {
    const answer = await prober.submit(endpoint);
    const leads = checkTasks({ kind: "answer", endpoint, answer });
    found.queue(leads.filter(({ tool }) => TOOL_PHASES[tool] >= TOOL_PHASES.map_inputs));
    // The crawl is over, so links that only a submission reveals are probed without being read.
    for (const link of found.read(answer.response)) {
      if (found.admits(link)) found.endpoint(linkEndpoint(link.url), RANK.otherLink);
    }
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    found.note(UNTESTED + task.key, { target: task.target, reason: error.message });
  }
  return found.result();
}
