import { posix } from "node:path";
import type { Feature, PlantedFlaw, ShopContext } from "../feature.ts";
import { notFound } from "../layout.ts";

const PUBLIC_FOLDER = "/srv/shop/files";

/** The only file system that the shop has. */
const FILES = new Map([
  [`${PUBLIC_FOLDER}/datasheet.txt`, "Datasheet\n\nSupply: 5 V, 3 A\nOperating range: 0 to 50 C\n"],
  [`${PUBLIC_FOLDER}/quick-start.txt`, "Quick start\n\n1. Unpack.\n2. Connect the power.\n3. Wait for the light.\n"],
  [
    "/etc/passwd",
    "root:x:0:0:root:/root:/bin/bash\ndaemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin\nshop:x:1000:1000:practice site:/srv/shop:/usr/sbin/nologin\n",
  ],
]);

const traversal: PlantedFlaw = {
  id: "path-traversal",
  cwe: 22,
  path: "/download",
  parameter: "file",
  title: "Path traversal in a download",
};

function sendFile(c: ShopContext, name: string): Response | Promise<Response> {
  const content = FILES.get(posix.join(PUBLIC_FOLDER, name));
  return content === undefined ? notFound(c) : c.text(content);
}

export const downloads: Feature = {
  flaws: [traversal],
  lookAlikes: [{ id: "normalised-download", path: "/manuals", parameter: "file", resembles: traversal.id }],
  mount(app, shop) {
    app.get("/download", (c) => {
      const name = c.req.query("file") ?? "";
      return sendFile(c, shop.has(traversal) ? name : posix.basename(name));
    });

    // Normalising from the root drops every "..", so "../quick-start.txt" is served but nothing outside is.
    app.get("/manuals", (c) => sendFile(c, posix.join("/", c.req.query("file") ?? "")));
  },
};
