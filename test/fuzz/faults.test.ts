import { expect, test } from "vitest";
import { SEND_CALL } from "./grammars/relay.ts";
import type { Pieces } from "./pieces.ts";
import { useSandbox } from "./sandbox.ts";
import type { Case, Reader } from "./worker.ts";

const run = useSandbox();

/** `read` is how many things the reader must still get from the input. */
function holds<Name extends Reader>(name: string, reader: Name, input: Case<Name>, read: unknown): void {
  test(`${reader}: ${name}`, async () => expect(await run(reader, input)).toEqual({ read }));
}

const some = expect.toSatisfy((count: number) => count > 0);

for (const denied of [{ deniedCidrs: ["203.0.113.0/24"] }, { deniedDomains: ["203.0.113.7"] }]) {
  const input = { url: "http://[::ffff:203.0.113.7]/", allowed: { allowedCidrs: ["::/0"] }, denied };
  holds(`${Object.keys(denied)} covers an IPv4 address that is written as IPv6`, "denial", input, 1);
}
holds(
  "a path of long segments is judged in bounded memory",
  "scopeRule",
  ["https://shop.example/", [`${"a".repeat(5000)}§%2541/`, 190]],
  2,
);

holds(
  "a description that repeats value= is masked",
  "report",
  { text: ["Title,Severity,Description\n", [`Flaw §,low,${"value=".repeat(3300)}\n`, 5]] },
  5,
);
holds(
  "a CSV with 60,000 columns is refused",
  "report",
  { text: ["Title,Severity", [",", 60_000], "\n", ["Flaw,low\n", 50_000]] },
  0,
);

holds("stray end tags in a deep page are passed over", "page", [["<i>", 100_000], ["</b>", 100_000], "<a href=x>"], 1);
holds(
  "a long base is not copied into every link",
  "page",
  ["<base href=/", ["a", 300_000], "/>", ["<a href=§>", 1000]],
  1000,
);
holds(
  "nested fields do not each copy the text inside",
  "page",
  ["<form>", ["<select name=a§><option><i>", 80], ["text ", 100_000]],
  1,
);
holds("nested locations are listed once", "sitemap", [["<loc>", 5000], "https://shop.invalid/", ["</loc>", 5000]], 1);

const names = (value: string) => Array.from({ length: 30 }, (_, n) => `k${n}:${value}`).join();
holds(
  "an object that is shared at every level is not expanded",
  "script",
  [`const f=(x)=>({${names("x")}});axios.post("/api/a",f(f(f(f(f(f(1)))))))`],
  1,
);
holds(
  "a long constant is not read again at each use",
  "script",
  ['const u="/api/a?b=', ["c", 500_000], '";', ["fetch(u+§);", 20_000]],
  some,
);
holds(
  "an address full of the mark for unknown values is passed over",
  "script",
  ['fetch("/api/a");fetch("/', ["a\ue000", 300_000], '");}'],
  1,
);
holds(
  "nested definitions are cut out once",
  "script",
  ['fetch("/api/a");x=', ["{spec:", 200], '"', ["a", 200_000], '"', ["}", 200]],
  1,
);
holds("a broken script of bare strings is read", "script", ['fetch("/api/a");', ["'\n", 1_000_000]], 1);
holds("100,000 declarations are read", "script", ['fetch("/api/a");let a', [",a§", 100_000]], 1);

const paths = (shared: Pieces): Pieces => [
  '{"openapi":"3.0.0","paths":{"x-":0',
  [',"/p§":{"$ref":"#/item"}', 2000],
  '},"item":{"post":',
  ...shared,
  "}}",
];
const jsonBody = '{"requestBody":{"content":{"application/json":{"schema":';
const LONG_NAME = "n".repeat(190);
holds(
  "a body that gives no example survives being stored",
  "openapi",
  [`{"openapi":"3.0.0","paths":{"/a":{"post":${jsonBody}{"$ref":"#/a"}}}}}}},"a":{"allOf":[{"$ref":"#/a"}]}}`],
  1,
);
holds(
  "operations that share a large body are refused",
  "openapi",
  paths([jsonBody, '{"properties":{"a":{}', [`,"${LONG_NAME}§":{"minLength":200}`, 200], "}}}}}}"]),
  0,
);
holds(
  "operations that share 50,000 media types are read",
  "openapi",
  paths(['{"requestBody":{"content":{"a":0', [',"t§":0', 50_000], "}}}"]),
  2000,
);
holds(
  "operations that share a huge login requirement are read",
  "openapi",
  paths(['{"security":[{"a":0', [',"t§":0', 100_000], "}]}"]),
  2000,
);
holds(
  "a server's variables cannot make its address huge",
  "openapi",
  [
    '{"openapi":"3.0.0","paths":{"/a":{"get":{}}},"servers":[{"url":"/a',
    ["{v}", 160],
    'a","variables":{"v":{"default":"',
    ["/", 500],
    '"}}}]}',
  ],
  1,
);

holds(
  "a call with many faults gets a short refusal",
  "relayCall",
  [JSON.stringify(SEND_CALL).replace(/}$/, ',"headers":['), ["1,", 10_000], "1]}"],
  0,
);
