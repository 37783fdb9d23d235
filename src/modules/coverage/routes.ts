import { defineRoute, type RouteGroup } from "../../core/route.ts";
import { PentestPath, pentestInPath } from "../pentests/index.ts";
import { endpointsOf, testsOf, trafficByTechnique } from "./queries.ts";
import { Coverage } from "./schemas.ts";
import { coverageOf } from "./summary.ts";

export const coverageRoutes: RouteGroup = {
  name: "Coverage",
  routes: [
    defineRoute({
      id: "coverage.get",
      method: "get",
      path: "/pentests/:pentestId/coverage",
      summary: "See how much of the target was tested, and what was missed",
      access: "pentests:read",
      rateLimit: "pentests",
      params: PentestPath,
      target: pentestInPath,
      response: Coverage,
      async handle({ db }, { target }) {
        const [tests, { endpoints, total, reach }, techniques] = await Promise.all([
          testsOf(db, target.id),
          endpointsOf(db, target.id),
          trafficByTechnique(db, target.id),
        ]);
        const { gaps, summary } = coverageOf(tests, reach);
        return { complete: summary.complete, gaps, endpoints, endpoints_total: total, techniques, summary };
      },
    }),
  ],
};
