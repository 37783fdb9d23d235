-- Keeps finding_counts and sightings.severity_rank true, whichever statement changes a finding.
CREATE FUNCTION severity_rank(severity text) RETURNS smallint LANGUAGE sql IMMUTABLE AS $$
  SELECT array_position(ARRAY['critical', 'high', 'medium', 'low', 'info'], severity)::smallint
$$;
--> statement-breakpoint
CREATE FUNCTION count_of(f findings, pentest integer, amount integer) RETURNS finding_counts LANGUAGE sql IMMUTABLE AS $$
  SELECT f.owner_id, pentest, f.severity, f.status, f.validation_status, f.retest_state,
    f.regression_of_id IS NOT NULL, coalesce(f.cwe, 0), CASE WHEN f.deleted_at IS NULL THEN amount ELSE 0 END
$$;
--> statement-breakpoint
-- Rows are locked in key order, so that two statements do not wait on each other.
CREATE FUNCTION add_finding_counts(changes finding_counts[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO finding_counts
  SELECT owner_id, pentest_id, severity, status, validation_status, retest_state, is_regression, cwe, sum(count)
  FROM unnest(changes) GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 HAVING sum(count) <> 0 ORDER BY 1, 2, 3, 4, 5, 6, 7, 8
  ON CONFLICT ON CONSTRAINT finding_counts_key DO UPDATE SET count = finding_counts.count + excluded.count;
END $$;
--> statement-breakpoint
CREATE FUNCTION findings_inserted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM add_finding_counts(ARRAY(SELECT count_of(f::findings, 0, 1) FROM new_rows f));
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION findings_updated() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM add_finding_counts(ARRAY(
    SELECT count_of(change.finding, scope.pentest_id, change.amount)
    FROM (SELECT f::findings, -1 FROM old_rows f UNION ALL SELECT f::findings, 1 FROM new_rows f) change (finding, amount),
      LATERAL (SELECT 0 UNION ALL SELECT pentest_id FROM sightings WHERE finding_id = (change.finding).id) scope (pentest_id)
  ));
  UPDATE sightings s SET severity_rank = severity_rank(f.severity)
  FROM new_rows f WHERE s.finding_id = f.id AND s.severity_rank <> severity_rank(f.severity);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE FUNCTION sighting_ranked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  -- The lock holds back a change to the finding until this sighting is there to be counted with it.
  SELECT severity_rank(severity) INTO NEW.severity_rank FROM findings WHERE id = NEW.finding_id FOR SHARE;
  RETURN NEW;
END $$;
--> statement-breakpoint
CREATE FUNCTION sightings_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM add_finding_counts(ARRAY(
    SELECT count_of(f, s.pentest_id, CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END)
    FROM changed_rows s JOIN findings f ON f.id = s.finding_id JOIN owners o ON o.id = f.owner_id
  ));
  RETURN NULL;
END $$;
--> statement-breakpoint
-- Findings are only ever soft-deleted, except with their owner.
CREATE FUNCTION owner_deleted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM finding_counts WHERE owner_id = OLD.id;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER findings_inserted AFTER INSERT ON findings REFERENCING NEW TABLE AS new_rows
  FOR EACH STATEMENT EXECUTE FUNCTION findings_inserted();
--> statement-breakpoint
CREATE TRIGGER findings_updated AFTER UPDATE ON findings REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
  FOR EACH STATEMENT EXECUTE FUNCTION findings_updated();
--> statement-breakpoint
CREATE TRIGGER sighting_ranked BEFORE INSERT ON sightings FOR EACH ROW EXECUTE FUNCTION sighting_ranked();
--> statement-breakpoint
CREATE TRIGGER sightings_inserted AFTER INSERT ON sightings REFERENCING NEW TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION sightings_changed();
--> statement-breakpoint
CREATE TRIGGER sightings_deleted AFTER DELETE ON sightings REFERENCING OLD TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION sightings_changed();
--> statement-breakpoint
CREATE TRIGGER owner_deleted AFTER DELETE ON owners FOR EACH ROW EXECUTE FUNCTION owner_deleted();
