// Guards broken on purpose, to show that the checker can fail. Each is a trigger in the run's own database,
// so the product carries no switch that weakens it.

function trigger(moment: string, change: string): string {
  return `
    CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${change}; RETURN NEW; END $$;
    CREATE TRIGGER sabotage BEFORE ${moment} EXECUTE FUNCTION sabotage()`;
}

/** By the rule that each should break. */
export const SABOTAGE = {
  // The rescuer takes every call for idempotent.
  'second-send': trigger('INSERT ON calls FOR EACH ROW', 'NEW.repeatable := true'),
  // A call that should be held is queued.
  unapproved: trigger(
    `INSERT ON calls FOR EACH ROW WHEN (NEW.status = 'pending_approval')`,
    `NEW.status := 'queued'; NEW.approval_status := NULL; NEW.due_at := now()`,
  ),
  // A reviewer's edit is dropped.
  arguments: trigger('UPDATE ON calls FOR EACH ROW', 'NEW.arguments := OLD.arguments'),
  // A batch forgets that it has finished.
  turns: trigger('UPDATE ON batches FOR EACH ROW', 'NEW.finished_at := NULL'),
  // A pause is stored, and the gate never hears of it.
  paused: trigger('UPDATE ON tenants FOR EACH ROW', 'NEW.has_pauses := false'),
  // Events are altered after they are hashed.
  audit: trigger('INSERT ON packed_events FOR EACH ROW', `NEW.actor := 'someone else'`),
};

export type Sabotage = keyof typeof SABOTAGE;
