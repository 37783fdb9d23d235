CREATE FUNCTION refuse_report_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'An issued report never changes';
END $$;
--> statement-breakpoint
CREATE TRIGGER reports_never_change BEFORE UPDATE ON reports FOR EACH ROW EXECUTE FUNCTION refuse_report_change();
--> statement-breakpoint
CREATE TRIGGER remove_files AFTER DELETE ON brandings REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('files.remove', 'key', 'logo_key');
--> statement-breakpoint
CREATE TRIGGER remove_files AFTER DELETE ON report_fonts REFERENCING OLD TABLE AS deleted
  FOR EACH STATEMENT EXECUTE FUNCTION enqueue_for_deleted('files.remove', 'key', 'storage_key');
