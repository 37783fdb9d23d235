import { neonConfig, Pool } from "@neondatabase/serverless";
import { Hono } from "hono";

type Bindings = { DATABASE_URL: string; NEON_PROXY_URL: string };

/** The columns that a page of findings shows. */
const FIFTY_ROWS = `select id, title, severity, status, priority, assigned_to, created_at, due_date, sla_breached_at, cwe,
    cvss_base_score, cvss_severity, validation_status, confidence_score, cisa_kev, epss_score, cve_ids, regression_of_id
  from findings where owner_id = $1 and deleted_at is null order by id limit 50`;

let pool: Pool | undefined;
neonConfig.poolQueryViaFetch = true;

/** The least that a Worker can do to answer with 50 rows: no credential, no limit, no log and no query builder. */
export default new Hono<{ Bindings: Bindings }>().get("/:ownerId", async (c) => {
  neonConfig.fetchEndpoint = `${c.env.NEON_PROXY_URL}/sql`;
  pool ??= new Pool({ connectionString: c.env.DATABASE_URL });
  const { rows } = await pool.query(FIFTY_ROWS, [c.req.param("ownerId")]);
  return c.json({ data: { items: rows } });
});
