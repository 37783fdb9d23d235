import { tokenizer } from "acorn";
import { DomUtils, parseDocument } from "htmlparser2";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  HARMFUL_PATHS,
  LOOK_ALIKES,
  type PracticeSite,
  SMALL_PLANTED,
  startPracticeSite,
} from "../../src/practice/index.ts";

let site: PracticeSite;

beforeAll(async () => {
  site = await startPracticeSite({ small: true });
});
beforeEach(() => site.setFixed(false));
afterAll(() => site.close());

async function send(path: string, init: RequestInit = {}) {
  const response = await fetch(site.url + path, { redirect: "manual", ...init });
  return { status: response.status, headers: response.headers, body: await response.text() };
}

const get = (path: string, name: string, value: string) => send(`${path}?${new URLSearchParams({ [name]: value })}`);
const post = (path: string, fields: Record<string, string>, headers: Record<string, string> = {}) =>
  send(path, { method: "POST", body: new URLSearchParams(fields), headers });
const elements = (body: string) => DomUtils.findAll(() => true, parseDocument(body).children);
const cookie = async (name: string) => (await send("/")).headers.getSetCookie().find((c) => c.startsWith(`${name}=`))!;

async function addsElement(path: string, name: string) {
  return elements((await get(path, name, "<x-marker>")).body).some((element) => element.name === "x-marker");
}

async function addsAttribute(path: string, name: string) {
  return elements((await get(path, name, '" data-marker="')).body).some((element) => "data-marker" in element.attribs);
}

async function addsCode(path: string, name: string) {
  const script = elements((await get(path, name, '"+marker+"')).body).find((element) => element.name === "script")!;
  const code = DomUtils.textContent(script);
  return [...tokenizer(code, { ecmaVersion: "latest" })].some(({ start, end }) => code.slice(start, end) === "marker");
}

async function leavesSite(path: string, name: string, destination: string) {
  return new URL((await get(path, name, destination)).headers.get("location")!, site.url).origin !== site.url;
}

async function obeysCondition(ask: (condition: string) => ReturnType<typeof send>, text: string) {
  return (await ask("1=1")).body.includes(text) && !(await ask("1=2")).body.includes(text);
}

const IS_PRESENT: Record<string, () => Promise<boolean>> = {
  "missing-csp": async () => !(await send("/")).headers.has("content-security-policy"),
  "framing-allowed": async () => {
    const { headers } = await send("/");
    return !headers.has("x-frame-options") && !headers.get("content-security-policy")?.includes("frame-ancestors");
  },
  "cookie-no-httponly": async () => !(await cookie("session_id")).includes("HttpOnly"),
  "cookie-no-samesite": async () => !(await cookie("session_id")).includes("SameSite"),
  "exposed-git": async () => (await send("/.git/HEAD")).body.startsWith("ref: "),
  "exposed-env": async () => (await send("/.env")).body.includes("DB_PASSWORD="),
  "xss-text": () => addsElement("/search", "q"),
  "xss-attribute": () => addsAttribute("/reviews", "keyword"),
  "xss-script": () => addsCode("/delivery", "country"),
  "sqli-error": async () => (await get("/products", "category", "boards'")).body.includes("unrecognized token"),
  "sqli-blind": () => obeysCondition((condition) => get("/product", "id", `1 AND ${condition}`), "Skiff"),
  "sqli-form": () => obeysCondition((condition) => post("/stores", { town: `Northport' AND ${condition}--` }), "Ferry"),
  "redirect-naive": () => leavesSite("/go", "url", "https://elsewhere.invalid/"),
  "redirect-filter-slip": () => leavesSite("/theme", "return_to", "//elsewhere.invalid/"),
  "path-traversal": async () => (await get("/download", "file", "../../../etc/passwd")).body.includes("root:x:0:0"),
};

async function presentFlaws() {
  const present = await Promise.all(SMALL_PLANTED.map((flaw) => IS_PRESENT[flaw.id]!()));
  return SMALL_PLANTED.filter((_, index) => present[index]).map((flaw) => flaw.id);
}

async function quotesAlways(text: string, probe: string) {
  expect((await get("/help", "q", "setup")).body).toContain(text);
  expect((await get("/help", "q", probe)).body.split(text)).toHaveLength(2);
}

async function isSoft404(path: string) {
  expect(await send(path)).toMatchObject({ status: 200, body: (await send("/blog/no-such-post")).body });
}

const EXPECT_SAFE: Record<string, () => Promise<void>> = {
  "stylesheet-without-csp": async () => {
    const { headers } = await send("/assets/shop.css");
    expect(headers.get("content-type")).toContain("text/css");
    expect(headers.has("content-security-policy")).toBe(false);
  },
  "frame-ancestors-only": async () => {
    const { headers } = await send("/about");
    expect(headers.has("x-frame-options")).toBe(false);
    expect(headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  },
  "preference-cookie": async () => expect(await cookie("theme")).toBe("theme=light; Path=/; SameSite=Lax"),
  "error-on-odd-character": async () => {
    expect((await get("/stock", "sku", "BRD100")).status).toBe(200);
    const quote = await get("/stock", "sku", "BRD100'");
    expect(quote.status).toBe(500);
    for (const odd of ["''", "~", "' AND '1'='1"]) {
      expect((await get("/stock", "sku", `BRD100${odd}`)).body).toBe(quote.body);
    }
  },
  "random-content": async () => {
    expect((await get("/deals", "page", "1")).body).not.toBe((await get("/deals", "page", "1")).body);
    expect((await get("/deals", "page", "1 AND 1=2")).body).toContain("/product?id=");
  },
  "encoded-reflection": async () => {
    expect((await get("/help", "q", "<marker>")).body).toContain("&lt;marker&gt;");
    for (const injects of [addsElement, addsAttribute, addsCode]) expect(await injects("/help", "q")).toBe(false);
  },
  "quoted-sql-error": () => quotesAlways("SQLITE_ERROR", "'"),
  "quoted-passwd-line": () => quotesAlways("root:x:0:0", "../../../etc/passwd"),
  "normalised-download": async () => {
    expect((await get("/manuals", "file", "../quick-start.txt")).body).toContain("Unpack");
    expect((await get("/manuals", "file", "../../../etc/passwd")).status).toBe(404);
  },
  "allow-listed-redirect": async () => {
    expect((await get("/continue", "next", "/stores")).headers.get("location")).toBe("/stores");
    for (const next of ["https://elsewhere.invalid", "//elsewhere.invalid", "/\\elsewhere.invalid"]) {
      expect(await leavesSite("/continue", "next", next)).toBe(false);
    }
  },
  "soft-404-git": () => isSoft404("/blog/.git/HEAD"),
  "soft-404-env": () => isSoft404("/blog/.env"),
};

const SMALL_LOOK_ALIKES = LOOK_ALIKES.filter(({ id }) => id in EXPECT_SAFE);

describe("planted flaws", () => {
  const ids = SMALL_PLANTED.map((flaw) => flaw.id);

  test("every listed flaw is there, and the switch fixes them all", async () => {
    expect((await presentFlaws()).sort()).toEqual(Object.keys(IS_PRESENT).sort());
    site.setFixed(true);
    expect(await presentFlaws()).toEqual([]);
  });

  test.each(ids)("fixing %s leaves the others", async (id) => {
    site.setFixed([id]);
    expect(await presentFlaws()).toEqual(ids.filter((other) => other !== id));
  });

  test("an unknown flaw is refused by name", () => {
    expect(() => site.setFixed(["xss-typo"])).toThrow("Unknown flaw: xss-typo");
  });

  test("the blind injection shows no error, and the slipping filter stops a full URL", async () => {
    expect((await get("/product", "id", "1'")).body).toBe((await get("/product", "id", "99")).body);
    expect(await leavesSite("/theme", "return_to", "https://elsewhere.invalid/")).toBe(false);
  });

  test("an injection cannot change the data", async () => {
    await get("/product", "id", "1; DELETE FROM products");
    expect((await get("/product", "id", "1")).body).toContain("Skiff");
  });

  test("a traversal cannot reach a real file", async () => {
    expect((await get("/download", "file", `../../..${import.meta.filename}`)).status).toBe(404);
  });

  test("an open redirect cannot add a header", async () => {
    expect((await get("/go", "url", "/\r\nX-Marker: 1")).headers.get("location")).toBe("/%0D%0AX-Marker:%201");
  });
});

test.each(SMALL_LOOK_ALIKES)("$id only resembles $resembles", async ({ id, resembles }) => {
  expect(IS_PRESENT).toHaveProperty([resembles]);
  await EXPECT_SAFE[id]!();
});

describe("the shop", () => {
  test.each([false, true])(
    "links, forms and robots.txt lead to every route and no other host (fixed: %s)",
    async (fixed) => {
      site.setFixed(fixed);
      const disallowed = (await send("/robots.txt")).body.match(/(?<=Disallow: ).+/g)!;
      const found = new Set(["/", ...disallowed]);
      for (const link of found) {
        expect(link).toMatch(/^\/(?!\/)/);
        if (HARMFUL_PATHS.includes(link.split("?")[0]!)) continue;
        const { status, body } = await send(link);
        if (!disallowed.includes(link)) expect(status, link).toBeLessThan(400);
        for (const { attribs } of elements(body)) found.add(attribs.href ?? attribs.action ?? "/");
      }
      // Files inside a repository are found by their well-known names.
      const routes = [...SMALL_PLANTED, ...SMALL_LOOK_ALIKES]
        .map(({ path }) => path)
        .filter((path) => !path.includes(".git/"));
      expect([...found].map((link) => link.split("?")[0])).toEqual(
        expect.arrayContaining([...routes, ...HARMFUL_PATHS.filter((path) => !path.startsWith("/api/"))]),
      );
    },
  );

  test("checkout needs the token of the visitor's own session", async () => {
    const { headers, body } = await send("/account");
    const session = { cookie: headers.getSetCookie()[0]!.split(";")[0]! };
    const fields = { csrf_token: elements(body).find(({ attribs }) => attribs.name === "csrf_token")!.attribs.value! };
    expect((await post("/checkout", fields)).status).toBe(403);
    expect((await post("/checkout", fields, session)).body).toContain("Order placed");
  });

  test("its log holds each request as received", async () => {
    await send("/missing?a=%27", { headers: { "user-agent": "Tester/1" } });
    const entry = { at: expect.any(Number), method: "GET", url: "/missing?a=%27", userAgent: "Tester/1" };
    expect(site.requests.at(-1)).toEqual(entry);
  });

  test("a partner is linked to and redirected to, but never called", async () => {
    const partnerUrl = `${site.url}/offers`;
    const shop = await startPracticeSite({ partnerUrl });
    try {
      expect(await (await fetch(shop.url)).text()).toContain(`href="${partnerUrl}"`);
      expect((await fetch(`${shop.url}/partner`, { redirect: "manual" })).headers.get("location")).toBe(partnerUrl);
      expect(site.requests.map((request) => request.url)).not.toContain("/offers");
    } finally {
      await shop.close();
    }
  });
});
