-- Most events are a call's, and most of their JSON text was names, hexadecimal digits and repeats. They are now stored
-- as columns. The tables' old names go to views that spell the text out, so readers and version 0.1.0 see no change.
-- No stored row is read or rewritten.
ALTER TABLE unsealed_events RENAME TO packed_unsealed_events;
ALTER INDEX unsealed_events_pkey RENAME TO packed_unsealed_events_pkey;
ALTER SEQUENCE unsealed_events_id_seq RENAME TO packed_unsealed_events_id_seq;
ALTER TABLE packed_unsealed_events
  ALTER data DROP NOT NULL,
  ADD attempt INTEGER,
  ADD tool_version INTEGER,
  ADD tool TEXT,
  ADD status TEXT,
  ADD as_proposed BOOLEAN,
  ADD detail TEXT,
  ADD arguments_hash BYTEA,
  ADD result_hash BYTEA;

ALTER TABLE events RENAME TO packed_events;
ALTER INDEX events_pkey RENAME TO packed_events_pkey;
ALTER INDEX events_resource_id_idx RENAME TO packed_events_resource_id_idx;
ALTER TABLE packed_events
  ALTER data DROP NOT NULL,
  ALTER hash DROP NOT NULL,
  ADD attempt INTEGER,
  ADD tool_version INTEGER,
  ADD tool TEXT,
  ADD status TEXT,
  ADD as_proposed BOOLEAN,
  ADD detail TEXT,
  ADD arguments_hash BYTEA,
  ADD result_hash BYTEA,
  ADD hash_bytes BYTEA;

-- No plan depends on these columns' values.
ALTER TABLE packed_unsealed_events
  ALTER attempt SET STATISTICS 0,
  ALTER tool_version SET STATISTICS 0,
  ALTER tool SET STATISTICS 0,
  ALTER status SET STATISTICS 0,
  ALTER as_proposed SET STATISTICS 0,
  ALTER detail SET STATISTICS 0,
  ALTER arguments_hash SET STATISTICS 0,
  ALTER result_hash SET STATISTICS 0;

ALTER TABLE packed_events
  ALTER attempt SET STATISTICS 0,
  ALTER tool_version SET STATISTICS 0,
  ALTER tool SET STATISTICS 0,
  ALTER status SET STATISTICS 0,
  ALTER as_proposed SET STATISTICS 0,
  ALTER detail SET STATISTICS 0,
  ALTER arguments_hash SET STATISTICS 0,
  ALTER result_hash SET STATISTICS 0,
  ALTER hash_bytes SET STATISTICS 0;

-- The `data` of an event that was stored without it. Chains are hashed over this text, so what it gives for a stored
-- row must never change.
CREATE FUNCTION event_data(
  type text, id text, attempt int, tool_version int, tool text, status text, as_proposed boolean, detail text,
  arguments_hash bytea, result_hash bytea
) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN type = 'batch.finished' THEN '{"id":"' || id || '","status":"final"}' ELSE concat(
    '{"arguments_hash":"', encode(arguments_hash, 'hex'), '"',
    ',"attempt":' || attempt,
    ',"id":"', id, '"',
    CASE WHEN as_proposed THEN ',"proposed_hash":"' || encode(arguments_hash, 'hex') || '"' END,
    ',' || detail,
    ',"result_hash":"' || encode(result_hash, 'hex') || '"',
    ',"status":"' || coalesce(status, CASE WHEN type ^@ 'call.' THEN substr(type, 6) END) || '"',
    ',"tool":' || to_json(tool) || ',"tool_version":' || tool_version,
    '}') END
$$;

CREATE VIEW unsealed_events AS
  SELECT id, tenant_id, type, actor, resource_id,
    coalesce(data, event_data(
      type, resource_id, attempt, tool_version, tool, status, as_proposed, detail, arguments_hash, result_hash
    )) AS data,
    at
  FROM packed_unsealed_events;

CREATE VIEW events AS
  SELECT tenant_id, sequence, type, actor, resource_id,
    coalesce(data, event_data(
      type, resource_id, attempt, tool_version, tool, status, as_proposed, detail, arguments_hash, result_hash
    )) AS data,
    at, coalesce(hash, encode(hash_bytes, 'hex')) AS hash, seal
  FROM packed_events;

-- Postgres passes a DELETE on to the table by itself. What is inserted into a view is stored as the text that it is.
CREATE FUNCTION store_unsealed_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO packed_unsealed_events (tenant_id, type, actor, resource_id, data, at)
  VALUES (NEW.tenant_id, NEW.type, NEW.actor, NEW.resource_id, NEW.data, coalesce(NEW.at, clock_timestamp()));
  RETURN NEW;
END $$;

CREATE TRIGGER store INSTEAD OF INSERT ON unsealed_events FOR EACH ROW EXECUTE FUNCTION store_unsealed_event();

CREATE FUNCTION store_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO packed_events (tenant_id, sequence, type, actor, resource_id, data, at, hash, seal)
  VALUES (NEW.tenant_id, NEW.sequence, NEW.type, NEW.actor, NEW.resource_id, NEW.data, NEW.at, NEW.hash, NEW.seal);
  RETURN NEW;
END $$;

CREATE TRIGGER store INSTEAD OF INSERT ON events FOR EACH ROW EXECUTE FUNCTION store_event();
