-- Keeps chats.total_operations equal to the number of turns that are not deleted.
CREATE FUNCTION count_chat_turn() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE chats SET total_operations = total_operations
    + (TG_OP <> 'DELETE' AND NEW.deleted_at IS NULL)::int - (TG_OP <> 'INSERT' AND OLD.deleted_at IS NULL)::int
  WHERE id = coalesce(NEW.chat_id, OLD.chat_id);
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER count_chat_turn AFTER INSERT OR DELETE OR UPDATE OF deleted_at ON chat_turns
  FOR EACH ROW EXECUTE FUNCTION count_chat_turn();
