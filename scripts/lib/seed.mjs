import { setTimeout as sleep } from "node:timers/promises";

const { createClient, launchRun } = await import(new URL("../../dist/client/index.js", import.meta.url).href);

const MEMBER = { email: "member@example.test", username: "member", password: "Fixture-only passphrase 1" };
const WEBHOOK_SECRET = "a-secret-of-the-upgrade-fixture-alone";
const NOTE = "Geprüft: <b>«as typed»</b>, 日本語 too\n";

async function authorised(client, { PRACTICE_URL, PRACTICE_IDENTITIES }, name, terms) {
  const { id: pentestId } = await client.pentests.create({ body: { name, assets: [{ asset_value: PRACTICE_URL }] } });
  for (const body of JSON.parse(PRACTICE_IDENTITIES)) await client.identities.create({ pentestId, body });
  const scope = { allowed_domains: [new URL(PRACTICE_URL).host], authorization_ref: "FIXTURE-1", activate: true };
  await client.roe.create({ pentestId, body: { ...scope, ...terms } });
  return pentestId;
}

/** A pentest that was run, triaged and reported. */
async function finishedPentest(client, settings) {
  const pentestId = await authorised(client, settings, "Finished", { max_rps: 500, max_requests: 600 });
  for await (const _ of launchRun(client, { pentest_id: pentestId }));
  const { items } = await client.findings.list({ pentestId, query: { per_page: 100 } });
  const [proved, accepted] = items.filter((finding) => finding.validation_status === "validated");
  const finding = { pentestId, findingId: proved.id };
  await client.comments.add({ ...finding, body: { comment: NOTE } });
  const files = [{ name: "note.txt", data: Buffer.from(NOTE).toString("base64") }];
  const uploaded = await client.evidenceFiles.upload({ ...finding, body: { files } });
  await client.triage.acceptRisk({ pentestId, findingId: accepted.id, body: { reason: NOTE } });
  const { reports } = await client.reports.generate({ body: { pentest_id: pentestId, formats: ["pdf", "json"] } });
  const weekly = { schedule_type: "weekly", schedule_time: "03:00", schedule_day: 1, is_active: false };
  await client.schedules.create({ body: { pentest_id: pentestId, ...weekly } });
  return {
    ...finding,
    findingIds: items.map(({ id }) => id),
    file: { id: uploaded.items[0].id, text: NOTE },
    reportIds: reports.map(({ id }) => id),
  };
}

/** A run that is held in the middle, so that its Durable Object has work left. */
async function pausedPentest(client, settings) {
  const pentestId = await authorised(client, settings, "Paused", { max_rps: 40, max_requests: 200 });
  for await (const { event } of launchRun(client, { pentest_id: pentestId })) {
    if (event?.requests >= 30) break;
  }
  await client.runs.pause({ pentestId });
  while ((await client.pentests.get({ pentestId })).status !== "paused") await sleep(100);
  return { pentestId };
}

/** Stores one of each thing, and gives the paths that read them. Nothing in it falls due or expires for ten years. */
export async function seed(ready, settings) {
  const client = createClient({ baseUrl: ready.base_url, streamUrl: ready.stream_url, apiKey: ready.api_key });
  const never = { critical: null, high: null, medium: null, low: null, info: null };
  await client.policies.update({ body: { sla_hours: never } });
  await client.audit.setRetention({ body: { retention_days: 3650 } });
  await client.auth.register({ body: MEMBER });
  const team = await client.teams.create({ body: { name: "Équipe rouge" } });
  const chat = await client.chats.create({ body: { nombre: "Notes" } });
  // Its event never happens here, so nothing is sent to this address.
  const subscription = { url: "https://127.0.0.1:18472/", events: ["vulnerability.reopened"], secret: WEBHOOK_SECRET };
  const { webhook } = await client.webhooks.create({ body: subscription });
  const finished = await finishedPentest(client, settings);
  const paused = await pausedPentest(client, settings);

  const pentest = `/pentests/${finished.pentestId}`;
  const under = (path, names) => names.map((name) => `${path}/${name}`);
  const paths = [
    ...["/remediation-policy", "/evidence/retention-policy", "/scheduled-pentests", "/seal-keys", "/runs"],
    ...[`/teams/${team.id}/members`, `/chats/${chat.id}`, `/webhooks/${webhook.id}`, `/pentests/${paused.pentestId}`],
    pentest,
    ...under(pentest, ["roe", "identities", "coverage", "reports", "audit-chain", "evidence", "traffic?per_page=100"]),
    ...under(`${pentest}/vulnerabilities`, ["summary", ...finished.findingIds]),
    ...under(`${pentest}/vulnerabilities/${finished.findingId}`, ["history", "comments", "evidence", "proof"]),
  ];
  return {
    paths,
    apiKey: ready.api_key,
    member: MEMBER,
    siteUrl: settings.PRACTICE_URL,
    webhook: { id: webhook.id, secret: WEBHOOK_SECRET },
    finished,
    paused,
  };
}

export async function answersOf(ready, paths) {
  const answers = {};
  for (const path of paths) {
    const response = await fetch(ready.base_url + path, { headers: { "x-api-key": ready.api_key } });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    answers[path] = await response.json();
  }
  return answers;
}
