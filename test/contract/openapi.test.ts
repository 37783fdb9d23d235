import { expect, test } from "vitest";
import { Client } from "../support/client.ts";
import { misfits } from "../support/conformance.ts";
import { sharedStack } from "../support/stack.ts";
import { newPentest, newTenant } from "../support/tenant.ts";
import { PROMISED_REST, PROMISED_STREAM } from "./promised-routes.ts";

const stack = sharedStack();

test("every promised route is in the OpenAPI file, on its host", async () => {
  const { paths } = (await new Client(stack.base_url).get("/openapi.json")).body;
  const described = Object.entries<any>(paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(
      ([method, { servers }]) => `${method.toUpperCase()} ${servers[0].url}${path.replace(/\{\w+\}/g, "{}")}`,
    ),
  );
  const on = (host: string, routes: Record<string, string>) =>
    Object.entries(routes).flatMap(([path, methods]) => methods.split(" ").map((method) => `${method} ${host}${path}`));
  const promised = [...on(stack.base_url, PROMISED_REST), ...on(stack.stream_url, PROMISED_STREAM)];
  expect(promised.filter((route) => !described.includes(route))).toEqual([]);
});

test("the check that the suite puts every answer through notices each kind of misfit", async () => {
  const tenant = await newTenant();
  const path = `/pentests/${(await newPentest(tenant)).id}`;
  const { status, headers, body } = await tenant.api.get(path);
  const seen = { method: "GET", url: stack.base_url + path, status, headers, body };
  const withData = (change: object) =>
    misfits({ ...seen, body: JSON.parse(JSON.stringify({ ...body, data: { ...body.data, ...change } })) }).join();
  expect(withData({})).toBe("");
  expect(withData({ name: 7 })).toContain("#/data/name");
  expect(withData({ name: undefined })).toContain('required property "name"');
  expect(withData({ status: "asleep" })).toContain("#/data/status");
  expect(withData({ password_hash: "x" })).toContain("password_hash");
  expect(misfits({ ...seen, status: 201 }).join()).toContain("not declared");
  expect(misfits({ ...seen, status: 404 })).not.toEqual([]);
});
