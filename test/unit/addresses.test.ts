import fc from "fast-check";
import { expect, test } from "vitest";
import { classifyAddress, inCidrs, intersectCidrs, refuseAddress } from "../../src/core/addresses.ts";
import { inspectDestination } from "../../src/core/destination.ts";

const PUBLIC_ONLY = { privateCidrs: [], allowedCidrs: [], deniedCidrs: [] };
const WIDE_OPEN = { ...PUBLIC_ONLY, privateCidrs: ["0.0.0.0/0", "::/0"] };

test.each(["93.184.216.34", "172.32.0.1", "100.128.0.1", "2606:4700::1111"])("%s is public", (address) => {
  expect(refuseAddress(address, PUBLIC_ONLY)).toBeUndefined();
});

test.each([
  "127.0.0.1",
  "127.9.9.9",
  "::1",
  "10.0.0.1",
  "172.16.0.1",
  "192.168.1.1",
  "100.64.0.1",
  "198.18.0.1",
  "fd12::1",
  "fec0::1",
])("%s is open only by an exception", (address) => {
  expect(refuseAddress(address, PUBLIC_ONLY)).toBe("reserved_address");
  expect(refuseAddress(address, WIDE_OPEN)).toBeUndefined();
});

test.each([
  "169.254.169.254",
  "169.254.170.2",
  "100.100.100.200",
  "168.63.129.16",
  "fd00:ec2::254",
  "fe80::1%eth0",
  "0.0.0.0",
  "::",
  "224.0.0.1",
  "255.255.255.255",
  "cname.example",
])("no exception opens %s", (address) => expect(refuseAddress(address, WIDE_OPEN)).toBe("reserved_address"));

test("no exception opens an IPv4 address wrapped in IPv6", () => {
  const half = fc.integer({ min: 1, max: 0xffff }).map((number) => number.toString(16));
  const wrapper = fc.constantFrom(
    "::ffff:X",
    "::X",
    "::ffff:0:X",
    "64:ff9b::X",
    "64:ff9b:1::X",
    "2002:X::1",
    "2001:0:X::1",
  );
  fc.assert(
    fc.property(
      wrapper,
      half,
      half,
      (form, high, low) => classifyAddress(form.replace("X", `${high}:${low}`)) === "sealed",
    ),
    { seed: 1 },
  );
});

test("denial wins over allowance, and an allow list narrows", () => {
  const policy = { privateCidrs: [], allowedCidrs: ["93.184.0.0/16"], deniedCidrs: ["93.184.216.34"] };
  expect(["93.184.216.34", "93.184.1.1", "93.185.1.1"].map((address) => refuseAddress(address, policy))).toEqual([
    "address_denied",
    undefined,
    "address_not_allowed",
  ]);
});

test("an intersection holds just the addresses of both lists", () => {
  const address = fc.nat(255).map((last) => `10.0.0.${last}`);
  const list = fc.array(
    fc.tuple(address, fc.integer({ min: 24, max: 28 })).map((range) => range.join("/")),
    { maxLength: 3 },
  );
  fc.assert(
    fc.property(
      list,
      list,
      address,
      (a, b, one) => inCidrs(one, intersectCidrs(a, b)) === (inCidrs(one, a) && inCidrs(one, b)),
    ),
    { seed: 2 },
  );
});

const DNS: Record<string, string[]> = {
  localhost: ["127.0.0.1", "::1"],
  "api.own.example": ["93.184.216.1"],
  "alias.example": ["93.184.216.1"],
  "db.own.example": ["10.0.0.5"],
  "mixed.example": ["93.184.216.34", "10.0.0.1"],
  "shop.example": ["93.184.216.34"],
};
const around = {
  ownEndpoints: ["127.0.0.1:8787", "API.own.example:443", "db.own.example", "unresolved:9"],
  resolve: async (host: string) => DNS[host] ?? [],
};

test.each([
  "http://localhost:8787/",
  "http://LOCALHOST.:8787/",
  "http://127.1:8787/",
  "http://2130706433:8787/",
  "http://127.0.0.2:8787/",
  "http://[::1]:8787/",
  "https://api.own.example./",
  "https://alias.example/",
  "http://10.0.0.5:5432/",
  "http://unresolved:9/",
])("%s is the service itself", async (url) => {
  expect(await inspectDestination(url, WIDE_OPEN, around)).toMatchObject({ kind: "refused", reason: "own_service" });
});

test.each([
  ["http://localhost:8788/", { kind: "allowed", addresses: ["127.0.0.1", "::1"], private: true }],
  ["https://shop.example/", { kind: "allowed", private: false }],
  ["https://mixed.example/", { kind: "refused", reason: "reserved_address" }],
  ["https://nowhere.example/", { kind: "failed", reason: "dns" }],
  ["https://me:secret@shop.example/", { kind: "refused", reason: "invalid_request" }],
  ["file:///etc/hosts", { kind: "refused", reason: "invalid_request" }],
])("%s is inspected as %o", async (url, expected) => {
  expect(await inspectDestination(url, WIDE_OPEN, around)).toMatchObject(expected);
});
