import { html } from "hono/html";
import type { Feature, PlantedFlaw } from "../feature.ts";
import { notFound, page } from "../layout.ts";

const repository: PlantedFlaw = {
  id: "exposed-git",
  cwe: 527,
  path: "/.git/HEAD",
  parameter: null,
  title: "The Git repository is served",
};

const settings: PlantedFlaw = {
  id: "exposed-env",
  cwe: 538,
  path: "/.env",
  parameter: null,
  title: "The settings file is served",
};

const FILES = [
  { flaw: repository, path: "/.git/HEAD", content: "ref: refs/heads/main\n" },
  {
    flaw: repository,
    path: "/.git/config",
    content: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n",
  },
  {
    flaw: settings,
    path: "/.env",
    content: "APP_ENV=practice\nDB_USER=shop\nDB_PASSWORD=not-a-real-password\nAPI_SECRET=not-a-real-secret\n",
  },
];

export const leftovers: Feature = {
  flaws: [repository, settings],
  lookAlikes: [
    { id: "soft-404-git", path: "/blog/.git/HEAD", parameter: null, resembles: repository.id },
    { id: "soft-404-env", path: "/blog/.env", parameter: null, resembles: settings.id },
  ],
  mount(app, shop) {
    for (const file of FILES) app.get(file.path, (c) => (shop.has(file.flaw) ? c.text(file.content) : notFound(c)));

    app.get("/blog/bench-notes", (c) =>
      page(c, "Bench notes", html`<p>Tin the tip, heat the joint, and let the solder come to you.</p>`),
    );
    app.get("/blog/*", (c) =>
      page(c, "Blog", html`<p>That post has moved. Try <a href="/blog/bench-notes">the latest one</a>.</p>`),
    );
  },
};
