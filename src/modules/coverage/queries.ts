import { and, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import { type Database, one } from "../../db/database.ts";
import { type Reach, type RunRow, runs, traffic } from "../../db/schema/runs.ts";
import { CHECKS } from "../../engine/checks/catalog.ts";
import type { CoverageSummary, Endpoint } from "./schemas.ts";
import { coverageOf } from "./summary.ts";

const MAX_ENDPOINTS = 500;
const MAX_PATH = 300;
/** A number, a UUID, a long hex string or a ULID, as a whole segment. */
const ID_SEGMENT =
  "/([0-9]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}|[0-7][0-9a-hjkmnp-tv-z]{25})(?=/|$)";

const CHECK_IDS = CHECKS.map(({ id }) => id);
const ACTIVE_CHECK_IDS = CHECKS.filter(({ active }) => active).map(({ id }) => id);

function testOf(pentestId: number): SQL | undefined {
  return and(eq(runs.pentestId, pentestId), inArray(runs.kind, ["automatic", "guided"]));
}

/** A pentest's automatic runs and guided phases, newest first. */
export function testsOf(db: Database, pentestId: number): Promise<RunRow[]> {
  return db.select().from(runs).where(testOf(pentestId)).orderBy(desc(runs.id));
}

/** It reads no ledger, and takes one round trip. */
export async function coverageSummary(db: Database, pentestId: number): Promise<CoverageSummary> {
  return coverageOf(await testsOf(db, pentestId)).summary;
}

/** Defines `sent` and `endpoints`. Requests are grouped first, so that the patterns run once for each address. */
function withEndpoints(pentestId: number): SQL {
  return sql`
    with sent as (
      select ${traffic.method} as method, split_part(${traffic.url}, '?', 1) as address,
        ${traffic.technique} as technique, ${traffic.status} as status, count(*) as requests
      from ${traffic} join ${runs} on ${runs.id} = ${traffic.runId}
      where ${traffic.pentestId} = ${pentestId} and ${traffic.decision} = 'sent' and ${testOf(pentestId)}
      group by 1, 2, 3, 4
    ), endpoints as (
      select method, substring(address from '^[^/]*//[^/]*') as origin,
        left(regexp_replace(regexp_replace(address, '^[^/]*//[^/]*/?', '/'), ${ID_SEGMENT}, '/{id}', 'gi'), ${MAX_PATH}) as path,
        sum(requests)::int as requests,
        coalesce(jsonb_agg(distinct status) filter (where status is not null), '[]') as statuses,
        coalesce(jsonb_agg(distinct technique) filter (where technique in ${CHECK_IDS}), '[]') as checks,
        coalesce(bool_or(status < 400), false) as reached,
        bool_or(technique in ${ACTIVE_CHECK_IDS}) as probed
      from sent group by 1, 2, 3
    )`;
}

const REACH = sql`jsonb_build_object(
  'endpoints', (select count(*) from endpoints where reached),
  'probed', (select count(*) from endpoints where reached and probed),
  'checks', (select count(distinct technique) from sent where technique in ${CHECK_IDS}),
  'statuses', (select coalesce(jsonb_agg(distinct status), '[]') from sent where status is not null))`;

/** Counts the whole ledger, so it is done as a run ends and kept with the run. */
export async function measureReach(db: Database, pentestId: number): Promise<Reach> {
  const { rows } = await db.execute<{ reach: Reach }>(sql`${withEndpoints(pentestId)} select ${REACH} as reach`);
  return one(rows).reach;
}

type Listing = { endpoints: Endpoint[]; total: number; reach: Reach };

/** Those that were reached come first, so a cut drops guesses that led nowhere. */
export async function endpointsOf(db: Database, pentestId: number): Promise<Listing> {
  const { rows } = await db.execute<Listing>(sql`
    ${withEndpoints(pentestId)},
    listed as (select * from endpoints order by reached desc, requests desc, origin, path, method limit ${MAX_ENDPOINTS})
    select ${REACH} as reach, (select count(*)::int from endpoints) as total,
      (select coalesce(jsonb_agg(to_jsonb(listed) - 'reached' - 'probed' order by reached desc, origin, path, method), '[]')
       from listed) as endpoints`);
  return one(rows);
}

export interface TechniqueTraffic {
  /** A check's id, or a tool's such as `crawl`. */
  technique: string;
  sent: number;
  blocked: number;
  /** Those of the blocked that `forbidden_techniques` ruled out. */
  forbidden: number;
}

export function trafficByTechnique(db: Database, pentestId: number): Promise<TechniqueTraffic[]> {
  const countOf = (which: SQL): SQL<number> => sql`count(*) filter (where ${which})`.mapWith(Number);
  return db
    .select({
      technique: traffic.technique,
      sent: countOf(eq(traffic.decision, "sent")),
      blocked: countOf(eq(traffic.decision, "blocked")),
      forbidden: countOf(eq(traffic.reason, "technique_forbidden")),
    })
    .from(traffic)
    .innerJoin(runs, eq(runs.id, traffic.runId))
    .where(and(eq(traffic.pentestId, pentestId), testOf(pentestId)))
    .groupBy(traffic.technique)
    .orderBy(traffic.technique);
}
