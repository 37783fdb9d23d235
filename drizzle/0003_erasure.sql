-- Owes one job for each distinct value that the deleted rows held in a column, in the transaction that deletes them.
-- Arguments: the job, the payload's field, and the column.
CREATE FUNCTION enqueue_for_deleted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format(
    'INSERT INTO outbox (id, job, payload, due_at, remind_at)
     SELECT gen_random_uuid(), $1, jsonb_build_object($2, value), now(), now()
     FROM (SELECT DISTINCT %I AS value FROM deleted) held WHERE value IS NOT NULL', TG_ARGV[2]
  ) USING TG_ARGV[0], TG_ARGV[1];
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER remove_files AFTER DELETE ON reports REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('files.remove', 'key', 'storage_key');
--> statement-breakpoint
CREATE TRIGGER remove_files AFTER DELETE ON evidence_files REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('files.remove', 'key', 'storage_key');
--> statement-breakpoint
CREATE TRIGGER remove_files AFTER DELETE ON runs REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('files.remove', 'key', 'ledger_key');
--> statement-breakpoint
-- Runs are deleted only with their pentest.
CREATE TRIGGER erase_objects AFTER DELETE ON runs REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('runs.erase', 'pentestId', 'pentest_id');
--> statement-breakpoint
-- These tables have no foreign key, so no cascade reaches them.
CREATE FUNCTION forget_owners() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM events WHERE owner_id IN (SELECT id FROM deleted);
  DELETE FROM idempotency_keys WHERE user_id IN (SELECT id FROM deleted);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER forget_owners AFTER DELETE ON owners REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION forget_owners();
