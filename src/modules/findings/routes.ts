import { defineRoute, type RouteGroup } from "../../core/route.ts";
import { PentestPath, pentestInPath } from "../pentests/index.ts";
import { listFindings } from "./actions/list.ts";
import { provenanceOf } from "./actions/provenance.ts";
import { presentFinding } from "./present.ts";
import { FindingPath, findingInPath } from "./queries.ts";
import { Finding, FindingPage, FindingQuery, Provenance } from "./schemas.ts";

const reading = { method: "get", access: "vulnerabilities:read", rateLimit: "pentests" } as const;

export const findingRoutes: RouteGroup = {
  name: "Findings",
  routes: [
    defineRoute({
      ...reading,
      id: "findings.list",
      path: "/pentests/:pentestId/vulnerabilities",
      summary: "List a pentest's findings, worst first",
      params: PentestPath,
      target: pentestInPath,
      query: FindingQuery,
      response: FindingPage,
      handle: (ctx, { target, query }) => listFindings(ctx, target, query),
    }),
    defineRoute({
      ...reading,
      id: "findings.get",
      path: "/pentests/:pentestId/vulnerabilities/:findingId",
      summary: "Read a finding",
      params: FindingPath,
      target: findingInPath,
      response: Finding,
      handle: async (_ctx, { target }) => presentFinding(target),
    }),
    defineRoute({
      ...reading,
      id: "findings.provenance",
      path: "/pentests/:pentestId/vulnerabilities/:findingId/provenance",
      summary: "See who found a finding, how it was proved, and whether its evidence is intact",
      params: FindingPath,
      target: findingInPath,
      response: Provenance,
      handle: (ctx, { target }) => provenanceOf(ctx, target),
    }),
  ],
};
