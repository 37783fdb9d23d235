import { followNpm } from "./lib/follow-npm.mjs";

followNpm();
await import("./build.mjs");
await import(new URL("../dist/cli.js", import.meta.url).href);
