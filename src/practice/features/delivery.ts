import { html, raw } from "hono/html";
import type { Feature, PlantedFlaw } from "../feature.ts";
import { page, scriptString } from "../layout.ts";

const inScript: PlantedFlaw = {
  id: "xss-script",
  cwe: 79,
  path: "/delivery",
  parameter: "country",
  title: "Reflected XSS in a script",
};

export const delivery: Feature = {
  flaws: [inScript],
  mount(app, shop) {
    app.get("/delivery", (c) => {
      const country = c.req.query("country") ?? "Ireland";
      // The flawed page keeps the script element closed, but lets a quote end the string.
      const literal = shop.has(inScript) ? `"${country.replaceAll("<", "\\u003c")}"` : scriptString(country);
      return page(
        c,
        "Delivery",
        html`<p>Parcels to <strong id="destination">your country</strong> arrive within five working days.</p>
        <script nonce="${c.var.nonce}">
          const country = ${raw(literal)};
          document.getElementById("destination").textContent = country;
        </script>`,
      );
    });
  },
};
