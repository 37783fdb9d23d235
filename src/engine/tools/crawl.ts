import { z } from "zod";
import { shownNotes } from "../access/shown.ts";
import { header, redirectTarget } from "../probe/answer.ts";
import { HttpUrl, linkEndpoint } from "../probe/endpoint.ts";
import { Prober, Unanswered } from "../probe/prober.ts";
import type { Task, TaskResult, Workbench } from "../work.ts";
import { checkTasks } from "./checking.ts";
import { Discovery, RANK } from "./discovery.ts";
import { rootTasks } from "./site-files.ts";

/** Reads one page. */
export async function crawl(task: Task, bench: Workbench): Promise<TaskResult> {
  const { url } = z.object({ url: HttpUrl }).parse(task.input);
  const prober = new Prober(bench, { technique: "crawl", references: [], classes: [] }, 4);
  const answer = await prober.get(url).catch((error: unknown) => {
    // One dropped connection would otherwise hide all that lies behind this page.
    if (error instanceof Unanswered && error.exchange?.outcome === "failed") return prober.get(url);
    throw error;
  });
  const { response } = answer;

  const found = new Discovery(bench.traffic);
  const endpoint = linkEndpoint(url);
  found.note(`page:${url}`, { status: response.status, type: header(response, "content-type").slice(0, 100) });
  found.endpoint(endpoint, response.status < 400 ? RANK.workingLink : RANK.otherLink);
  for (const { key, value } of shownNotes(answer)) found.note(key, value);
  found.queue(rootTasks(new URL("/", url)));
  found.queue(checkTasks({ kind: "answer", endpoint, answer }));
  for (const link of found.read(response)) found.crawl(link);

  // A hop in scope is a task of its own, which keeps its cookies and inputs. A hop out of scope is put to the gate,
  // so that the ledger shows it being refused.
  const hop = redirectTarget(response);
  if (hop && !bench.traffic.inScope(hop.href)) {
    await prober.send({ method: "GET", url, follow: 1 }).catch((error: unknown) => {
      if (!(error instanceof Unanswered)) throw error;
    });
  }
  return found.result(prober.cookies.notes());
}
