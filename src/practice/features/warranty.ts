import { html } from "hono/html";
import { type Feature, flaw, lookAlike } from "../feature.ts";
import { page } from "../layout.ts";

const trace = flaw("stack-trace", 209, "/", null, "Errors show a stack trace, as for a bad date at /warranty");

const WARRANTY_MS = 2 * 365 * 24 * 60 * 60 * 1000;

/** Made up, so that the page gives away no real path. */
const TRACE = `RangeError: Invalid time value
    at Date.toISOString (<anonymous>)
    at warrantyEnd (/srv/shop/lib/warranty.js:14:38)
    at /srv/shop/routes/support.js:52:17
    at Layer.handle [as handle_request] (/srv/shop/node_modules/express/lib/router/layer.js:95:5)
    at next (/srv/shop/node_modules/express/lib/router/route.js:149:13)`;

export const warranty: Feature = {
  flaws: [trace],
  lookAlikes: [lookAlike("quoted-stack-trace", "/guides/crash-reports", null, trace)],
  mount(app, shop) {
    app.get("/warranty", (c) => {
      const bought = c.req.query("bought") ?? "";
      const end = /^\d{4}-\d\d-\d\d$/.test(bought) ? Date.parse(bought) + WARRANTY_MS : Number.NaN;
      if (!Number.isNaN(end)) {
        return page(c, "Warranty", html`<p>You are covered until ${new Date(end).toISOString().slice(0, 10)}.</p>`);
      }
      if (shop.has(trace)) return page(c, "Error", html`<pre>${TRACE}</pre>`, 500);
      return page(c, "Warranty", html`<p>Give the date as year, month and day.</p>`, 400);
    });

    app.get("/guides/crash-reports", (c) =>
      page(
        c,
        "Reading a crash report",
        html`<p>When a script on your board stops, read the last line of its report first:</p>
        <pre><code>Traceback (most recent call last):
  File "/home/pi/logger.py", line 12, in &lt;module&gt;
    reading = sensor.read()
OSError: [Errno 121] Remote I/O error</code></pre>
        <p>This one means that a wire is loose.</p>`,
      ),
    );
  },
};
