-- Keeps findings.epss_score and findings.cisa_kev true, whichever statement writes cve_ids.
-- A real goes through text, so that 0.1 does not become 0.10000000149.
CREATE FUNCTION epss_of(cves text[]) RETURNS double precision LANGUAGE sql STABLE AS $$
  SELECT max(b.scores[substring(cve FROM '-[0-9]+([0-9]{3})$')::integer + 1])::text::double precision
  FROM unnest(cves) cve JOIN epss_blocks b ON b.prefix = upper(left(cve, -3))
$$;
--> statement-breakpoint
CREATE FUNCTION kev_of(cves text[]) RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT EXISTS (SELECT FROM unnest(cves) given JOIN kev_entries k ON k.cve = upper(given))
$$;
--> statement-breakpoint
-- A refresh calls this just before it commits its data. Each finding has then either been committed, so that the
-- refresh's update sees it, or has yet to read the new data.
CREATE FUNCTION wait_for_signal_readers() RETURNS void LANGUAGE sql AS $$
  SELECT pg_advisory_xact_lock(hashtext('signals'), 0)
$$;
--> statement-breakpoint
CREATE FUNCTION finding_signals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('signals'), 0);
  NEW.epss_score := epss_of(NEW.cve_ids);
  NEW.cisa_kev := kev_of(NEW.cve_ids);
  RETURN NEW;
END $$;
--> statement-breakpoint
CREATE TRIGGER finding_signals_filed BEFORE INSERT ON findings
  FOR EACH ROW WHEN (cardinality(NEW.cve_ids) > 0) EXECUTE FUNCTION finding_signals();
--> statement-breakpoint
CREATE TRIGGER finding_signals_changed BEFORE UPDATE OF cve_ids ON findings
  FOR EACH ROW WHEN (NEW.cve_ids <> OLD.cve_ids) EXECUTE FUNCTION finding_signals();
