import { until } from "../support/client.ts";
import { formOf } from "../support/files.ts";
import { launchBody } from "../support/runs.ts";
import type { Reply } from "./caller.ts";
import { shuffled } from "./chance.ts";
import type { Cut } from "./proxy.ts";
import { SERVICES, type Service } from "./rig.ts";
import type { World } from "./world.ts";

export type Fault = "kill" | { cut: Cut; services: Service[] };

const DROPS = 6;
/** Writes that must succeed between two faults. */
const RECOVERY = 4;

/** A call that needs each service. Work for QStash waits in the outbox, so that one succeeds. */
const NEEDS: Record<Service, (world: World) => Promise<Reply>> = {
  database: ({ caller, tester: as }) => caller.once({ as, method: "GET", path: "/pentests" }),
  redis: ({ caller, tester: as }) => caller.once({ as, host: "stream_url", path: "/chat", body: launchBody(2 ** 30) }),
  qstash: ({ caller, tester: as, findings: path }) =>
    caller.once({ as, path, body: { vulnerability: crypto.randomUUID(), description: "Filed", severity: "low" } }),
  storage: ({ caller, tester: as, spare }) =>
    caller.once({ as, path: `${spare}/evidence-files`, body: formOf([["a.txt", "a"]]) }),
  relay: ({ caller, tester: as, receiver }) =>
    caller.once({ as, path: "/webhooks", body: { url: `${receiver.url}/other`, events: ["pentest.killed"] } }),
};

/** Each round has a kill, and a reset and a drop of each service. The first also has the silences, which are slow. */
export function plan(rounds: number, random: () => number): Fault[] {
  const cuts = SERVICES.flatMap((service) => (["reset", "drop"] as const).map((cut) => ({ cut, services: [service] })));
  const silences: Fault[] = [
    { cut: "silent", services: ["database"] },
    { cut: "silent", services: SERVICES.filter((service) => service !== "database") },
  ];
  return Array.from({ length: rounds }, (_, round) =>
    shuffled<Fault>(["kill", ...cuts, ...(round === 0 ? silences : [])], random),
  ).flat();
}

/** Holds a cut until it has been felt. Gives what the call that needs the service saw. */
async function hold(world: World, cut: Cut, service: Service): Promise<Reply | undefined> {
  const proxy = world.rig.proxies[service];
  if (cut === "drop") {
    const enough = proxy.dropped + DROPS;
    await until(() => proxy.dropped >= enough, `answers of ${service} to drop`);
    return undefined;
  }
  const reply = await NEEDS[service](world);
  const clear = service === "qstash" ? reply.status === 201 : reply.status === 503 && reply.service === service;
  if (!clear) world.surprises.push(`With ${service} ${cut}, ${reply.request} gave ${reply.status} ${reply.text}`);
  // The workload gets its share of the outage.
  const { replies } = world.caller;
  const enough = replies.length + DROPS;
  if (cut === "reset") await until(() => replies.length >= enough, `calls with ${service} down`);
  return reply;
}

/** Inflicts one fault, ends it, and waits until writes succeed again. Gives how long callers waited, in ms. */
export async function inflict(world: World, fault: Fault): Promise<Record<string, number>> {
  const { rig, acknowledged } = world;
  const waits: Record<string, number> = {};
  world.caller.faultBeganAt = Date.now();
  if (fault === "kill") await rig.crash();
  else {
    const { cut, services } = fault;
    for (const service of services) rig.proxies[service].cut(cut);
    const holds = services.map(async (service) => {
      const reply = await hold(world, cut, service);
      if (reply) waits[`${service} ${cut}`] = reply.ms;
    });
    await Promise.all(holds).finally(() => {
      for (const service of services) rig.proxies[service].heal();
    });
  }
  const written = () => Object.values(acknowledged).flat().length;
  const enough = written() + RECOVERY;
  await until(() => written() >= enough, `writes after ${JSON.stringify(fault)}`);
  return waits;
}
