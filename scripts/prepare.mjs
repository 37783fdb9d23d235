// npm runs this before it packs, and when it installs from Git. It also runs it after `npm ci`, which needs no build
// and which the build itself calls while it holds its lock.
if (process.env.npm_command !== "ci") await import("./build.mjs");
