import { html } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { page, script } from "../layout.ts";
import { OPENAPI } from "../openapi.ts";

const secretKey = flaw("key-in-script", 798, "/assets/app.js", null, "A payment provider's secret key is in a script");
const oldLibrary = {
  ...flaw("old-library", 1104, "/assets/vendor/jquery.min.js", null, "A jQuery version with known flaws"),
  candidate: true as const,
};

/** Put together here so that secret scanners do not take this file for a leak. */
function paymentKey(kind: "sk" | "pk"): string {
  return [kind, "live", "0Harbour1Parts2Never3Issued4"].join("_");
}

const appScript = (key: string) => `const API = "/api";
const paymentKey = "${key}";
let token = sessionStorage.getItem("token");

const headers = () => ({ "Content-Type": "application/json", Authorization: "Bearer " + token });
const show = async (response) => {
  document.getElementById("result").textContent = JSON.stringify(await response.json(), null, 2);
};

const actions = {
  async signIn() {
    const username = prompt("Name");
    const password = prompt("Password");
    const response = await fetch(API + "/login", { method: "POST", headers: headers(), body: JSON.stringify({ username, password }) });
    token = (await response.json()).access_token;
    sessionStorage.setItem("token", token);
    return actions.profile();
  },
  profile: () => fetch(API + "/me", { headers: headers() }),
  orders: () => fetch(API + "/orders", { headers: headers() }),
  boards: () =>
    fetch(API + "/products/search", { method: "POST", headers: headers(), body: JSON.stringify({ category: "boards", sort: "price" }) }),
  product: (id = 1) => fetch(\`\${API}/products/\${id}\`),
  suggestions: () => fetch(API + "/suggestions?q=sensor"),
  reviews: () => fetch("/graphql", { method: "POST", headers: headers(), body: JSON.stringify({ query: "{ reviews { stars body } }" }) }),
  towns: () => fetch("/partners/graphql", { method: "POST", headers: headers(), body: JSON.stringify({ query: "{ towns }" }) }),
  signOut: () => fetch(API + "/logout", { method: "POST", headers: headers() }),
};

for (const [name, action] of Object.entries(actions)) {
  const button = document.createElement("button");
  button.textContent = name;
  button.addEventListener("click", () => action().then(show));
  document.getElementById("app").append(button);
}
`;

export const webApp: Feature = {
  flaws: [secretKey, oldLibrary],
  lookAlikes: [
    lookAlike("publishable-key", "/assets/widget.js", null, secretKey),
    lookAlike("current-library", "/assets/vendor/moment.min.js", null, oldLibrary),
  ],
  mount(app, shop) {
    app.get("/app", (c) => {
      const scripts = ["vendor/moment.min.js", "widget.js", "app.js"].map(
        (name) => html`<script nonce="${c.var.nonce}" src="/assets/${name}"></script>`,
      );
      return page(c, "Trade app", html`<nav id="app"></nav><pre id="result"></pre>${scripts}`);
    });

    app.get("/openapi.json", (c) => c.json(OPENAPI));
    app.get("/assets/app.js", (c) => script(c, appScript(paymentKey(shop.has(secretKey) ? "sk" : "pk"))));
    app.get("/assets/widget.js", (c) => script(c, `window.widget = { publishableKey: "${paymentKey("pk")}" };\n`));

    // Banners only: the libraries themselves are not here.
    app.get("/assets/vendor/jquery.min.js", (c) =>
      script(c, `/*! jQuery v${shop.has(oldLibrary) ? "1.12.4" : "3.7.1"} | jquery.org/license */\n`),
    );
    app.get("/assets/vendor/moment.min.js", (c) => script(c, "//! moment.js\n//! version : 2.30.1\n"));
  },
};
