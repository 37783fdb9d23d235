CREATE FUNCTION refuse_history_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'The history of a finding is immutable';
END $$;
--> statement-breakpoint
CREATE TRIGGER no_update BEFORE UPDATE ON finding_history
  FOR EACH ROW EXECUTE FUNCTION refuse_history_change();
--> statement-breakpoint
-- The cascade from an erased owner runs inside a trigger, and so passes.
CREATE TRIGGER no_delete BEFORE DELETE ON finding_history
  FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION refuse_history_change();
