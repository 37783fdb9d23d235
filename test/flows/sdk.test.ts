import { createHmac } from "node:crypto";
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { Miniflare } from "miniflare";
import { chatTurn, createClient, followRun, launchRun, SallyportError, verifyWebhook } from "sallyport/client";
import { expect, onTestFinished, test } from "vitest";
import { serveLoopback } from "../support/loopback.ts";
import { addModel, modelServer } from "../support/model-server.ts";
import { newReceiver } from "../support/receiver.ts";
import { smallSite } from "../support/runs.ts";
import { authorisedPentest, newPentest, newTenant, type Tenant } from "../support/tenant.ts";

const SHOP = { name: "Shop", assets: [{ asset_value: "https://shop.invalid" }] };

type Fault = (answer: IncomingMessage, response: ServerResponse) => void;

function clientOf({ stack, key }: Tenant, options: object = {}) {
  return createClient({ baseUrl: stack.base_url, apiKey: key, ...options });
}

async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const seen: Item[] = [];
  for await (const item of items) seen.push(item);
  return seen;
}

const dropAnswer: Fault = (answer, response) => answer.resume().on("end", () => response.destroy());

/** Passes on what `part` keeps of the answer, as soon as it keeps something, and then drops the connection. */
function cut(part: (text: string) => string | undefined): Fault {
  return async (answer, response) => {
    let text = "";
    for await (const chunk of answer) {
      text += chunk;
      if (part(text)) break;
    }
    response.writeHead(answer.statusCode!, answer.headers).write(part(text) ?? text, () => response.destroy());
  };
}

/** Each request meets the next fault, and those after the last pass through. A 429 never reaches the service. */
function faultyProxy(upstream: string, faults: (Fault | 429)[]) {
  return serveLoopback((incoming, response) => {
    const fault = faults.shift();
    if (fault === 429) {
      const error = { message: "Slow down.", details: { code: "rate_limited" } };
      response.writeHead(429, { "retry-after": "0" }).end(JSON.stringify({ error }));
      return;
    }
    const url = new URL(incoming.url!, upstream);
    const headers = { ...incoming.headers, host: url.host, "accept-encoding": "identity" };
    const outgoing = request(url, { method: incoming.method, headers }, (answer) =>
      fault ? fault(answer, response) : answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(outgoing).on("error", () => response.destroy());
  });
}

async function realDelivery(tenant: Tenant) {
  const [client, receiver] = [clientOf(tenant), await newReceiver()];
  const { webhook, secret } = await client.webhooks.create({ body: { url: receiver.url, events: ["pentest.killed"] } });
  await client.deliveries.ping({ webhookId: webhook.id });
  const [call] = await receiver.had(1);
  return { secret: secret!, headers: call!.headers, body: call!.raw };
}

test("pages through a list, and throws a refusal with its code and fields", async () => {
  const client = clientOf(await newTenant());
  for (const name of ["a", "b", "c"]) await client.pentests.create({ body: { ...SHOP, name } });
  const listed = await all(client.items("pentests.list", { query: { per_page: 2 } }));
  expect(listed.map(({ name }) => name).sort()).toEqual(["a", "b", "c"]);

  const refusal = await client.pentests.create({ body: { ...SHOP, name: "" } }).catch((error) => error);
  expect(refusal).toBeInstanceOf(SallyportError);
  expect(refusal).toMatchObject({ code: "validation_failed", fields: { name: expect.any(String) } });
});

test("makes one record through a lost answer, a rate limit and half an answer", async () => {
  const tenant = await newTenant();
  const proxy = await faultyProxy(tenant.stack.base_url, [dropAnswer, 429, cut((text) => text.slice(0, 20))]);
  const made = await clientOf(tenant, { baseUrl: proxy.url }).pentests.create({ body: SHOP });
  expect(proxy.log).toHaveLength(4);
  expect(await all(clientOf(tenant).items("pentests.list"))).toMatchObject([{ id: made.id }]);
});

test("does not repeat a write that has no key, nor anything beyond its retries", async () => {
  const tenant = await newTenant();
  const { id } = await newPentest(tenant);
  const proxy = await faultyProxy(tenant.stack.base_url, [dropAnswer, 429, 429]);
  const client = clientOf(tenant, { baseUrl: proxy.url, retries: 1 });
  await expect(client.pentests.delete({ pentestId: id })).rejects.toMatchObject({ status: 0, code: "unreachable" });
  await expect(client.pentests.list()).rejects.toMatchObject({ status: 429, code: "rate_limited" });
  expect(proxy.log.map((line) => line.split(" ")[0])).toEqual(["DELETE", "GET", "GET"]);
});

test("follows a run whose stream is cut inside an event, with each event once and in order", async () => {
  const [tenant, site] = await Promise.all([newTenant(), smallSite()]);
  const { id } = await authorisedPentest(tenant, site.url);
  const inThirdEvent = cut((text) => /^(?:[\s\S]*?data: .*\n\n){2}[\s\S]*?data: .{5}/.exec(text)?.[0]);
  const proxy = await faultyProxy(tenant.stack.stream_url, [inThirdEvent, 429, inThirdEvent]);
  const events = await all(launchRun(clientOf(tenant, { streamUrl: proxy.url }), { pentest_id: id }));

  expect(proxy.log.map((line) => line.split(" ")[0])).toEqual(["POST", "GET", "GET", "GET"]);
  expect(events.at(-1)?.type).toBe("complete");
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events).toEqual(await all(followRun(clientOf(tenant), id)));

  const aborted = clientOf(tenant, { signal: AbortSignal.abort() });
  await expect(all(followRun(aborted, id))).rejects.toMatchObject({ name: "AbortError" });
});

test("reads a chat turn, and throws when one fails or is cut off", async () => {
  const script = [{ text: "Start with Shop." }, { status: 400 }, { text: "Never finished." }];
  const [tenant, server] = await Promise.all([newTenant(), modelServer(script)]);
  const [{ id }] = await tenant.stack.sql(
    `insert into agents (owner_id, name, role, instructions, agent_type, model_id, tools)
     values ($1, 'Helper', 'helper', 'Be brief.', 'general', $2, $3) returning id`,
    [tenant.id, (await addModel(server)).id, []],
  );
  const ask = (options?: object) => all(chatTurn(clientOf(tenant, options), { agent_id: id, user_prompt: "Where?" }));
  expect((await ask()).map(({ content }) => content ?? "").join("")).toBe("Start with Shop.");
  await expect(ask()).rejects.toMatchObject({ name: "SallyportError", code: "model_failed" });
  const proxy = await faultyProxy(tenant.stack.stream_url, [cut((text) => /data: .*\n\n/.exec(text)?.[0])]);
  await expect(ask({ streamUrl: proxy.url })).rejects.toMatchObject({ code: "unreachable" });
});

test("verifies a real delivery, and refuses altered and stale ones", async () => {
  const real = await realDelivery(await newTenant());
  const verify = (change: object) => verifyWebhook({ ...real, ...change });
  const signedAt = (offset: number) => {
    const timestamp = String(Math.round(Date.now() / 1000) + offset);
    const digest = createHmac("sha256", real.secret).update(`${timestamp}.${real.body}`).digest("hex");
    return { headers: { "X-Service-Timestamp": timestamp, "X-Service-Signature": `v1=${digest}` } };
  };
  const genuine = [
    {},
    { secret: ["another-secret-entirely", real.secret] },
    { body: Buffer.from(real.body), headers: new Headers(real.headers as Record<string, string>) },
    { ...signedAt(-900), toleranceSeconds: 3600 },
  ];
  for (const change of genuine) expect(await verify(change)).toEqual(JSON.parse(real.body));

  const refused: [object, string][] = [
    [{ body: real.body.replace("ping", "pong") }, "bad_signature"],
    [{ secret: "another-secret-entirely" }, "bad_signature"],
    [{ headers: { ...real.headers, "x-service-timestamp": "1" } }, "bad_signature"],
    [{ headers: { ...real.headers, "x-service-signature": "v1=" } }, "unsigned"],
    [{ headers: {} }, "unsigned"],
    [signedAt(-900), "stale"],
    [signedAt(900), "stale"],
  ];
  for (const [change, code] of refused) await expect(verify(change)).rejects.toMatchObject({ code });
  for (const misuse of [{ secret: undefined }, { secret: [] }, { body: {} }, { toleranceSeconds: Number.NaN }]) {
    await expect(verify(misuse)).rejects.toThrow(TypeError);
  }
});

test("runs in a Worker that has no Node compatibility", async () => {
  const [tenant, site] = await Promise.all([newTenant(), smallSite()]);
  const { id } = await authorisedPentest(tenant, site.url, {}, { mode: "guided" });
  const delivery = await realDelivery(tenant);
  const contents = `
    import { createClient, launchRun, verifyWebhook } from "./index.js";
    export default {
      async fetch(request) {
        const { options, id, delivery } = await request.json();
        const client = createClient(options);
        let last;
        for await (last of launchRun(client, { pentest_id: id, phase_id: 1 }));
        const { nombre } = await client.chats.create({ body: { nombre: "Notes" } });
        return Response.json([last.type, nombre, (await verifyWebhook(delivery)).type]);
      },
    };`;
  const worker = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-01",
    modulesRoot: "dist/client",
    modules: [
      { type: "ESModule", path: "dist/client/worker.js", contents },
      { type: "ESModule", path: "dist/client/index.js" },
    ],
  });
  onTestFinished(() => worker.dispose());
  const body = JSON.stringify({ options: { baseUrl: tenant.stack.base_url, apiKey: tenant.key }, id, delivery });
  const answer = await fetch(await worker.ready, { method: "POST", body });
  expect(await answer.text()).toBe('["complete","Notes","ping"]');
});
