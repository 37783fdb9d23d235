import { dump } from "js-yaml";
import type { Grammar } from "../mutations.ts";

export const scripts: Grammar = {
  samples: [
    `const base = "/api/v1"; function call(path, body) { return fetch(base + path, { method: "POST", body: JSON.stringify(body) }); }
     call("/orders", { item: 1, note: [name] }); axios.get(\`\${base}/users/\${id}?full=1\`, { params: { page: 2 } });`,
    `class Shop { url = "/rest/cart"; add(item) { const form = new FormData(); form.append("id", item); this.http.put(this.url, form); } }
     var x = new XMLHttpRequest(); x.open("POST", "save.php"); x.send("a=1&b=" + b); $.ajax({ url: "/ajax/list", data: { q } });`,
    `r.u = (e) => "static/js/" + e + "." + { 1: "ab", 2: "cd" }[e] + ".js"; r.e(1); import("./next.js"); ui({ spec: { openapi: "3" } });
     fetch("/graphql", { method: "POST", body: { query: "query Me($id: ID) { me(id: $id) { ...F } } fragment F on U { name }" } });`,
  ],
  words: [
    ...['fetch("/api/§");', 'call("/a§");', "let v§;", "base+", "`${", "a\ue000", "\ue001", "/:a", "//", "/*", "k§:a,"],
    ...["a§=1&", "...F ", "query{a}", ".a", "()", "{a}"],
  ],
  nests: [
    ["(", ")"],
    ["[", "]"],
    ["call(", ")"],
    ["{spec:", "}"],
    ["a{", "}"],
    ["e=>", ""],
    ["function f(a){fetch(a);", "}"],
  ],
};

const ELEMENTS = ["div", "a href=x", "form", "select name=s", "option", "button", "svg", "loc"];
const nests = ELEMENTS.flatMap((tag): [string, string][] => [
  [`<${tag}>a`, `</${tag.split(" ")[0]}>`],
  [`<${tag}><i>`, "</b>"],
]);

export const pages: Grammar = {
  samples: [
    `<base href="/shop/"><meta http-equiv="refresh" content="0; url=next"><a href="item/1;jsessionid=a?sid=1#top">An <b>item</b></a>
     <script src="app.js"></script><script>go()</script><img src="//cdn.invalid/a.png" onload="go()">`,
    `<form id="f" action="save" method="post"><input name="mail" type="email"><textarea name="note">Hi</textarea>
     <select name="size"><option>S</option><option selected value="m">M</option></select><button name="go">Save</button></form>
     <input form="f" type="submit" formaction="other">`,
  ],
  words: [
    "<a href=§>",
    "<input name=a§>",
    "<form>",
    "</p>",
    "<!--",
    "<script>",
    "&amp",
    " a§=b",
    "sess",
    "a-",
    "../",
    "sid=1&",
  ],
  nests,
};

export const robotsFiles: Grammar = {
  samples: ["User-agent: *\nDisallow: /admin/*.php$ # old\nAllow: /shop\nSitemap: https://shop.invalid/map.xml\n"],
  words: ["Disallow:", "Allow: /§\n", "Sitemap", "#", "$", "\r"],
};

export const sitemaps: Grammar = {
  samples: [
    '<?xml version="1.0"?><urlset><url><loc> https://shop.invalid/a?b=1&amp;c=2 </loc></url></urlset>',
    "<sitemapindex><sitemap><loc><![CDATA[https://shop.invalid/more.xml]]></loc></sitemap></sitemapindex>",
  ],
  words: ["<loc>", "</loc>", "<loc>§</loc>", "<![CDATA[", "<!DOCTYPE a [", "&amp;", "<a/>"],
  nests,
};

const ref = (name: string) => ({ $ref: `#/components/${name}` });
const id = { name: "id", in: "path", schema: { type: "string", minLength: 2, example: "a1" } };
const three = {
  openapi: "3.0.3",
  info: { title: "Shop" },
  servers: [{ url: "https://{host}/v1/", variables: { host: { default: "shop.invalid" } } }],
  security: [{ key: [] }],
  paths: {
    "/items/{id}": {
      parameters: [id, { name: "X-Mode", in: "header", examples: { one: { value: "fast" } } }, ref("Loop")],
      get: { operationId: "items.get", parameters: [id, { name: "q", in: "query", schema: { enum: ["a"] } }] },
      post: { requestBody: { content: { "application/json": { schema: ref("Item") } } } },
    },
  },
  components: {
    Loop: ref("Loop"),
    Item: {
      allOf: [ref("Item")],
      properties: { parts: { items: ref("Item") }, count: { type: "integer", minimum: 2 } },
    },
  },
};
const two = `swagger: "2.0"
host: shop.invalid
basePath: /v2
x-a: &a {type: object, properties: {self: *a, day: {example: 2024-01-15}}}
x-b: &b [*a, *a, *a, *a]
paths:
  /items/{id}: &item
    post: {parameters: [{in: body, name: b, schema: {<<: *a, allOf: *b}}], summary: Add}
    put: {parameters: [{in: formData, name: file, type: file}, {in: path, name: id, default: *b}]}
  /more: *item
`;

export const definitions: Grammar = {
  samples: [JSON.stringify(three), dump(three), two],
  words: [
    ...["*a", "*b,", "&a ", "<<: *a,", "!!binary ", "!!set ", "? ", ".inf", "~1", "{host}", "{id}", "%7B"],
    ...['"p§":{"$ref":"#/components/Item"},', "\n  /p§: *item", "k§: *b,"],
  ],
  nests: [
    ["[", "]"],
    ['{"items":', "}"],
    ["- ", ""],
  ],
};
