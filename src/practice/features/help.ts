import { html, raw } from "hono/html";
import type { Feature } from "../feature.ts";
import { page, scriptString } from "../layout.ts";

export const help: Feature = {
  lookAlikes: [
    { id: "encoded-reflection", path: "/help", parameter: "q", resembles: "xss-text" },
    { id: "quoted-sql-error", path: "/help", parameter: "q", resembles: "sqli-error" },
    { id: "quoted-passwd-line", path: "/help", parameter: "q", resembles: "path-traversal" },
  ],
  mount(app) {
    app.get("/help", (c) => {
      const q = c.req.query("q") ?? "";
      return page(
        c,
        "Help",
        html`<form action="/help"><label>Topic <input name="q" value="${q}"></label><button>Look up</button></form>
        <p>Popular answers about ${q}</p>
        <h2>My weather logger stops with a database error</h2>
        <p>An apostrophe in the station's name causes one of these. Update the logger.</p>
        <pre>SQLITE_ERROR: unrecognized token: "'"
You have an error in your SQL syntax; check the manual that corresponds to your MySQL server version</pre>
        <h2>My board will not give me a shell</h2>
        <p>Check that the first line of /etc/passwd on its card reads:</p>
        <pre>root:x:0:0:root:/root:/bin/bash</pre>
        <script nonce="${c.var.nonce}">sessionStorage.setItem("helpTopic", ${raw(scriptString(q))});</script>`,
      );
    });
  },
};
