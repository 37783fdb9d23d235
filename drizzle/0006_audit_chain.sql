-- Every event about a pentest joins that pentest's chain, in the transaction that publishes it.
CREATE FUNCTION chain_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  event record;
  head audit_heads;
  content text;
  digest text;
BEGIN
  FOR event IN SELECT e.* FROM published e JOIN pentests p ON p.id = e.pentest_id ORDER BY e.pentest_id, e.position LOOP
    IF head.pentest_id IS DISTINCT FROM event.pentest_id THEN
      UPDATE audit_heads SET seq = head.seq, hash = head.hash WHERE pentest_id = head.pentest_id;
      -- The upsert locks the head, so writers of one chain take turns.
      INSERT INTO audit_heads VALUES (event.pentest_id, 0, repeat('0', 64))
      ON CONFLICT (pentest_id) DO UPDATE SET seq = audit_heads.seq RETURNING * INTO head;
    END IF;
    head.seq := head.seq + 1;
    content := jsonb_build_object(
      'pentest_id', event.pentest_id, 'seq', head.seq, 'event_id', event.id, 'type', event.type, 'data', event.data,
      'at', to_char(event.created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
    )::text;
    digest := encode(sha256(convert_to(head.hash || content, 'UTF8')), 'hex');
    INSERT INTO audit_entries (pentest_id, seq, content, previous_hash, hash)
    VALUES (event.pentest_id, head.seq, content, head.hash, digest);
    head.hash := digest;
  END LOOP;
  UPDATE audit_heads SET seq = head.seq, hash = head.hash WHERE pentest_id = head.pentest_id;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER chain_events AFTER INSERT ON events REFERENCING NEW TABLE AS published
  FOR EACH STATEMENT EXECUTE FUNCTION chain_events();
