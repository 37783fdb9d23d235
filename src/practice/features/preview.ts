import { html } from "hono/html";
import { type Feature, flaw, lookAlike, type Shop } from "../feature.ts";
import { type Markup, page } from "../layout.ts";

const forgery = flaw("ssrf", 918, "/preview", "url", "The server fetches any address that it is given");

const PICTURE_HOST = "pictures.invalid";
const LOOPBACK = new Set(["127.0.0.1", "localhost", "[::1]"]);
const TIMEOUT_MS = 2000;

/** The one request that the site can make: to a Sallyport callback URL on this machine. */
export async function fetchCallback(address: string): Promise<void> {
  const { protocol, hostname, pathname } = new URL(address);
  if (protocol !== "http:" || !LOOPBACK.has(hostname) || !/^\/callbacks\/[\w.~-]+$/.test(pathname)) {
    throw new Error("Only a callback URL on loopback is fetched");
  }
  const response = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  await response.body?.cancel();
}

function addressForm(action: string, outcome: string): Markup {
  return html`<form action="${action}">
    <label>Address <input type="url" name="url" value="https://${PICTURE_HOST}/board.png"></label>
    <button>Look up</button>
  </form>
  <p>${outcome}</p>`;
}

async function describePicture(shop: Shop, url: string): Promise<string> {
  if (!URL.canParse(url)) return "Give the address of a picture.";
  if (new URL(url).hostname === PICTURE_HOST) return "That picture is in our library.";
  if (!shop.has(forgery)) return "Only pictures from our library can be shown.";
  try {
    await shop.fetchUrl(url);
    return "That is not a picture.";
  } catch {
    return "That address could not be reached.";
  }
}

export const preview: Feature = {
  flaws: [forgery],
  lookAlikes: [lookAlike("address-never-fetched", "/link-check", "url", forgery)],
  mount(app, shop) {
    app.get("/preview", async (c) =>
      page(c, "Picture preview", addressForm("/preview", await describePicture(shop, c.req.query("url") ?? ""))),
    );

    app.get("/link-check", (c) => {
      const url = c.req.query("url") ?? "";
      const outcome = URL.canParse(url) ? `Checked ${url}: OK` : "Give a whole address.";
      return page(c, "Link check", addressForm("/link-check", outcome));
    });
  },
};
