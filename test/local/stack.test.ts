import { execFileSync, spawn } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/local/http.ts";
import { projectPath } from "../../src/local/paths.ts";
import { type PrivateStack, spawnStack } from "../support/stack.ts";
import { cleanEnvironment, readyLine } from "../support/stack-process.ts";

// Boots are costly, so these tests follow one stack through its life, in order.
let stack: PrivateStack;

beforeAll(async () => {
  stack = await spawnStack();
});
afterAll(() => stack?.stop());

function livingProcesses(): { pid: number; parent: number }[] {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state!.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

function family(pid: number, all = livingProcesses()): number[] {
  return [pid, ...all.filter(({ parent }) => parent === pid).flatMap((child) => family(child.pid, all))];
}

const survivors = (pids: number[]) => livingProcesses().filter(({ pid }) => pids.includes(pid));

function control(method: string, path: string, body?: string, key = stack.api_key): Promise<Response> {
  return fetch(stack.control_url + path, { method, body, headers: { "x-api-key": key } });
}

async function listPentests(at: { base_url: string }, key: string): Promise<number> {
  return (await fetch(`${at.base_url}/pentests`, { headers: { "x-api-key": key } })).status;
}

test("the ready line's key opens the API, and the secrets are private", async () => {
  expect(stack.api_key).toMatch(/^rk_[A-Za-z0-9]{40}$/);
  expect(await listPentests(stack, stack.api_key)).toBe(200);
  for (const file of ["secrets.json", "settings.json"]) {
    expect((await stat(join(stack.dataDir, file))).mode & 0o777).toBe(0o600);
  }
  const lines = async () => (await readFile(stack.logFile, "utf8")).split("\n").filter(Boolean);
  await expect.poll(lines).not.toEqual([]);
  for (const line of await lines()) expect(JSON.parse(line)).toHaveProperty("level");
});

test.runIf(process.platform === "linux")(
  "every port is on loopback, and all but the practice site's are closed to targets",
  async () => {
    const descriptors = family(stack.pid).map((pid) => `/proc/${pid}/fd`);
    const held = execFileSync("find", [...descriptors, "-ignore_readdir_race", "-printf", "%l\n"], {
      encoding: "utf8",
    });
    const tables = await Promise.all(
      ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "utf8").catch(() => "")),
    );
    const listening = tables
      .flatMap((table) => table.split("\n"))
      .map((line) => line.trim().split(/\s+/))
      .filter((columns) => columns[3] === "0A" && held.includes(`socket:[${columns[9]}]`))
      .map((columns) => columns[1]!.replace(/^0100007F:(\w+)/, (_, port) => `127.0.0.1:${Number.parseInt(port, 16)}`));
    const { OWN_ENDPOINTS, PRACTICE_URL } = stack.settings;
    expect(listening.sort()).toEqual([...OWN_ENDPOINTS!.split(","), new URL(PRACTICE_URL!).host].sort());
    expect(stack.settings.TARGET_PRIVATE_CIDRS).toBe("127.0.0.0/8,::1/128");
  },
);

test("the control routes need the key, and name bad input", async () => {
  expect((await control("GET", "/mail", undefined, "rk_wrong")).status).toBe(401);
  expect((await control("GET", "/nothing")).status).toBe(404);
  expect((await control("POST", "/queue/release", '{"url": "x"}')).status).toBe(400);
  expect((await control("POST", "/cron")).status).toBe(200);
});

test("caught mail is listed", async () => {
  await fetch(`${stack.settings.RESEND_BASE_URL}/emails`, {
    method: "POST",
    headers: { authorization: `Bearer ${stack.settings.RESEND_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ from: "a@sallyport.test", to: "b@sallyport.test", subject: "Hello", text: "There" }),
  });
  expect(await (await control("GET", "/mail")).json()).toContainEqual(
    expect.objectContaining({ subject: "Hello", text: "There" }),
  );
});

test("a release delivers only the messages that it names", async () => {
  for (const body of ["first", "second"]) {
    await fetch(`${stack.settings.QSTASH_URL}/v2/publish/${stack.settings.JOBS_URL}/parked`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${stack.settings.QSTASH_TOKEN}`,
        "upstash-delay": "1h",
        "upstash-retries": "0",
      },
      body: JSON.stringify({ body }),
    });
  }
  const released = await control("POST", "/queue/release", '{"url_includes": "/parked", "body_includes": "first"}');
  expect(await released.json()).toEqual({ released: 1 });
  const waiting = await (await control("GET", "/queue")).text();
  expect(waiting).toContain("second");
  expect(waiting).not.toContain("first");
});

test("a data folder in use and a busy port are each named", async () => {
  const busy = await serve((_, response) => void response.end());
  onTestFinished(busy.close);
  const port = Number(new URL(busy.url).port);
  await Promise.all([
    expect(spawnStack({ dataDir: stack.dataDir })).rejects.toThrow(
      `code 1: The data folder ${stack.dataDir} is already in use`,
    ),
    expect(spawnStack({ port })).rejects.toThrow(`code 1: Port ${port} is already in use`),
  ]);
  expect(await listPentests(stack, stack.api_key)).toBe(200);
});

test("kill -9 leaves no process, and a restart has the same account, data and queue", async () => {
  await stack.sql("CREATE TABLE kept AS SELECT 'acknowledged' AS note");
  const before = { ...stack };
  const processes = family(stack.pid);
  expect(processes.length).toBeGreaterThan(1);
  await stack.kill9();
  await expect.poll(() => survivors(processes)).toEqual([]);

  await stack.restart({ TARGET_PRIVATE_CIDRS: "", DEFAULT_TIER: "2" });
  expect(stack).toMatchObject({ email: before.email, password: before.password, api_key: before.api_key });
  expect(await listPentests(stack, before.api_key)).toBe(200);
  expect(await stack.sql("SELECT note FROM kept")).toEqual([{ note: "acknowledged" }]);
  expect(await (await control("GET", "/queue")).text()).toContain("second");
});

test("settings in the environment win, and an empty list of private ranges stays empty", () => {
  expect(stack.settings).toMatchObject({ TARGET_PRIVATE_CIDRS: "", DEFAULT_TIER: "2" });
});

test("SIGINT leaves no process", async () => {
  const processes = family(stack.pid);
  process.kill(stack.pid, "SIGINT");
  await expect.poll(() => survivors(processes)).toEqual([]);
});

test("the stack stops when the npm that launched it is killed", async () => {
  const npm = spawn("npm", ["start", "--silent", "--", "--json", "--port", "0", "--data", stack.dataDir], {
    cwd: projectPath(),
    env: cleanEnvironment(),
  });
  onTestFinished(() => void npm.kill("SIGKILL"));
  expect(await listPentests(await readyLine(npm), stack.api_key)).toBe(200);
  const processes = family(npm.pid!);
  npm.kill("SIGKILL");
  await expect.poll(() => survivors(processes)).toEqual([]);
});
