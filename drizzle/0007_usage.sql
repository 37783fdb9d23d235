-- Keeps usage_hours equal to the sum of the operations, so that every usage figure agrees with the history.
CREATE FUNCTION roll_up_operation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO usage_hours AS u (owner_id, hour, user_id, model_id, pentest_id, model_alias, operations,
    input_tokens, output_tokens, cost_micros, on_demand_micros)
  VALUES (NEW.owner_id, date_trunc('hour', NEW.created_at, 'UTC'), NEW.user_id, NEW.model_id, coalesce(NEW.pentest_id, 0),
    NEW.model_alias, (TG_OP = 'INSERT')::int,
    NEW.input_tokens - coalesce(OLD.input_tokens, 0), NEW.output_tokens - coalesce(OLD.output_tokens, 0),
    NEW.cost_micros - coalesce(OLD.cost_micros, 0), NEW.on_demand_micros - coalesce(OLD.on_demand_micros, 0))
  ON CONFLICT ON CONSTRAINT usage_hours_key DO UPDATE SET
    operations = u.operations + excluded.operations,
    input_tokens = u.input_tokens + excluded.input_tokens,
    output_tokens = u.output_tokens + excluded.output_tokens,
    cost_micros = u.cost_micros + excluded.cost_micros,
    on_demand_micros = u.on_demand_micros + excluded.on_demand_micros;
  RETURN NULL;
END $$;
--> statement-breakpoint
CREATE TRIGGER roll_up_operation AFTER INSERT OR UPDATE OF input_tokens, output_tokens, cost_micros, on_demand_micros
  ON operations FOR EACH ROW EXECUTE FUNCTION roll_up_operation();
