import fc from "fast-check";
import type { Grammar } from "../mutations.ts";
import type { Case } from "../worker.ts";

export const scopeRules: Grammar = {
  samples: [
    "*.shop.example:8443",
    "https://shop.example/a/b;c?d=e",
    "203.0.113.0/24",
    "2001:db8::/32",
    "[2001:db8::1]:80",
  ],
  words: ["xn--", "0x", "::ffff:", "。", "ß", "%2e", "%25", "../", "a/", "@", "?", "#", "http://", "&a=b"],
};

const escaped = (text: string) =>
  [...Buffer.from(text)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
const wide = (letter: string) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0);

/** The text with each character in one of the forms that `formsOf` gives it. */
function respelt(text: string, formsOf: (character: string) => string[]): fc.Arbitrary<string> {
  const characters = [...text].map((character) => fc.constantFrom(character, character, ...formsOf(character)));
  return fc.tuple(...characters).map((all) => all.join(""));
}

const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((all) => all.join(""));
const anyOf = fc.constantFrom<string[]>;
const urlOf = (host: fc.Arbitrary<string>) =>
  joined(
    anyOf("http://", "HTTPS://", " http:\\\\", "http:"),
    host,
    anyOf("", ":80", ":0443", ":"),
    anyOf("", "/a", "?a", "\\a"),
  );

const name = joined(
  respelt("pay.shop.example", (c) => [
    c.toUpperCase(),
    escaped(c),
    wide(c),
    `${c}\u00ad`,
    `${c}\t`,
    c === "." ? "。" : c,
  ]),
  anyOf("", ".", "。", ".."),
);
const octets = [203, 0, 113, 7].map((n) => anyOf(String(n), `0x${n.toString(16)}`, `0${n.toString(8)}`));
const address = fc.oneof(
  fc.tuple(...octets).map((all) => all.join(".")),
  anyOf("3405803783", "0xCB007107", "203.28935", "203.0.113.7.", "[::ffff:203.0.113.7]", "[0:0:0:0:0:FFFF:cb00:7107]"),
);

const twice = (c: string) => escaped(c).replace("%", "%25");
const word = (text: string) =>
  respelt(text, (c) => [
    c.toUpperCase(),
    escaped(c),
    twice(c),
    `%u00${escaped(c).slice(1)}`,
    wide(c),
    escaped(wide(c)),
  ]);
const slash = anyOf(
  "/",
  "//",
  "\\",
  "%2f",
  "%5C",
  "%252F",
  "/./",
  "/%2e/",
  "/x/../",
  "/x/%2E%2e/",
  "/x/..;/",
  ";a=b/",
  "/\t",
);
const path = joined(
  anyOf("https://shop.example/"),
  fc.oneof(anyOf("", "../"), slash),
  word("admin"),
  slash,
  word("users"),
  anyOf("", "/", "/1", ".json", ";a", "%00", "%20", "?a=b", "#a", "%3Fa", "/../..", "."),
);

function denying(url: fc.Arbitrary<string>, allowed: object, denials: object[]): fc.Arbitrary<Case<"denial">> {
  return fc.record({ url, allowed: fc.constant(allowed), denied: fc.constantFrom(...denials) });
}

/** A denied host, address or path, in a spelling that a URL parser or some server takes for the same. */
export const denials = fc.oneof(
  denying(urlOf(name), { allowedDomains: ["*.shop.example"], loginDomains: ["pay.shop.example"] }, [
    { deniedDomains: ["pay.shop.example"] },
    { deniedDomains: ["*.example"] },
  ]),
  denying(urlOf(address), { allowedCidrs: ["0.0.0.0/0", "::/0"] }, [
    { deniedCidrs: ["203.0.113.0/24"] },
    { deniedDomains: ["203.0.113.7"] },
  ]),
  denying(
    path,
    {},
    ["/admin/users", "/ADMIN/*", "*/users", "https://shop.example/admin/"].map((rule) => ({ deniedPaths: [rule] })),
  ),
);
