-- Each version of a call's row enters every index that it fits, and the versions in the window last for a moment.
-- So the indexes for lists leave those out. No statement names this condition by accident, which keeps them out of
-- the plans for the backlog. Of these, the index of statuses is the newest, and so wins a tie (see migration 0002).
DROP INDEX calls_of_session, calls_of_user,
  calls_tenant_id_subject_id_idx, calls_tenant_id_tool_id_idx, calls_tenant_id_status_id_idx;
CREATE INDEX calls_of_session ON calls (session_id, id) WHERE session_id IS NOT NULL AND (dispatched_at IS NULL) IS TRUE;
CREATE INDEX calls_of_user ON calls (tenant_id, user_id, id) WHERE user_id IS NOT NULL AND (dispatched_at IS NULL) IS TRUE;
CREATE INDEX calls_of_subject ON calls (tenant_id, subject, id) WHERE (dispatched_at IS NULL) IS TRUE;
CREATE INDEX calls_of_tool ON calls (tenant_id, tool, id) WHERE (dispatched_at IS NULL) IS TRUE;
CREATE INDEX calls_by_status ON calls (tenant_id, status, id) WHERE (dispatched_at IS NULL) IS TRUE;

-- Every call once, for a search by one of those indexes. The first branch has no WHERE of its own, so that a query's
-- order reaches its index. The second reads the tenant's window: its id is an expression, which no index can serve.
CREATE VIEW listed_calls AS
  SELECT listed_id AS id, tenant_id, status, tool, tool_version, arguments, reason, subject, key_id, user_id, session_id,
    batch_id, parent_id, fact_of, watched, cost_usd, cached, approval_status, asks, votes, approval_expires_at,
    decided_at, pause, paused_at, sent, attempts, tries, due_at, answerer, runner, claim_token, state,
    created_at, started_at, finished_at, erased_at
  FROM (
    SELECT *, id AS listed_id, (dispatched_at IS NULL) IS TRUE AS is_listed FROM calls
    UNION ALL
    SELECT *, id || '', true FROM calls WHERE dispatched_at IS NOT NULL
  ) either WHERE is_listed;

-- A chain grows only at its end, so its index needs no room for entries in between.
ALTER INDEX packed_events_pkey SET (fillfactor = 100);
