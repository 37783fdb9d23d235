import { DomUtils, parseDocument } from "htmlparser2";
import { z } from "zod";
import { resolveUrl } from "../crawl/urls.ts";
import { isSuccess } from "../probe/answer.ts";
import { HttpUrl } from "../probe/endpoint.ts";
import { Prober } from "../probe/prober.ts";
import type { Task, TaskResult, Workbench } from "../work.ts";
import { checkTasks } from "./checking.ts";
import { Discovery } from "./discovery.ts";

const SiteFile = z.object({ kind: z.enum(["root", "robots", "sitemap"]), url: HttpUrl });
const FILES_PER_ORIGIN = 20;

function fileTask(kind: z.infer<typeof SiteFile>["kind"], url: URL): Task {
  const task: Task = {
    key: `${kind}:${url.href}`,
    tool: "read_site_files",
    target: url.href,
    input: { kind, url: url.href },
  };
  return kind === "sitemap" ? { ...task, group: { name: `sitemap:${url.origin}`, limit: FILES_PER_ORIGIN } } : task;
}

/** The work that is done once for a folder at which a site starts. */
export function rootTasks(folder: URL): Task[] {
  return [fileTask("root", folder)];
}

/** Plans the look at a root's usual files, or reads a robots.txt or a sitemap for pages that no link leads to. */
export async function readSiteFile(task: Task, bench: Workbench): Promise<TaskResult> {
  const { kind, url } = SiteFile.parse(task.input);
  const found = new Discovery(bench.traffic);
  const offer = (as: "page" | "robots" | "sitemap", reference: string): void => {
    const target = resolveUrl(reference, url);
    if (!target) return;
    const link = { url: target.href, label: "" };
    if (as === "page") found.crawl(link);
    else if (found.admits(link)) found.queue([fileTask(as, target)]);
  };

  if (kind === "root") {
    offer("robots", "/robots.txt");
    offer("sitemap", "sitemap.xml");
    if (bench.traffic.inScope(url)) found.queue(checkTasks({ kind: "root", url }));
    return found.result();
  }

  const prober = new Prober(bench, { technique: "read_site_files", references: ["WSTG-INFO-03"], classes: [] }, 4);
  const { response } = await prober.follow(await prober.get(url));
  if (!isSuccess(response)) return found.result();
  if (kind === "robots") {
    for (const [, field = "", value = ""] of response.body.matchAll(
      /^[ \t]*(allow|disallow|sitemap)[ \t]*:[ \t]*([^\s#]+)/gim,
    )) {
      if (field.toLowerCase() === "sitemap") offer("sitemap", value);
      else offer("page", value.replace(/[*$].*/, "") || "/");
    }
  } else {
    const document = parseDocument(response.body, { xmlMode: true });
    const isIndex = DomUtils.getElementsByTagName("sitemapindex", document).length > 0;
    for (const location of DomUtils.getElementsByTagName("loc", document)) {
      offer(isIndex ? "sitemap" : "page", DomUtils.textContent(location).trim());
    }
  }
  return found.result();
}
