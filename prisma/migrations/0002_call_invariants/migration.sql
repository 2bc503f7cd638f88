-- What must hold of every call, whichever statement writes it.
ALTER TABLE calls
  ADD CONSTRAINT calls_final_when_finished CHECK (CASE
    WHEN status = ANY ('{pending_approval,queued,running,awaiting_result}') THEN finished_at IS NULL
    WHEN status = ANY ('{completed,failed,denied,rejected,expired,cancelled,outcome_unknown}')
      THEN finished_at IS NOT NULL
    ELSE false END),
  ADD CONSTRAINT calls_answered CHECK (
    finished_at IS NULL OR erased_at IS NOT NULL OR (status = 'completed') = (error IS NULL)),
  ADD CONSTRAINT calls_open_is_due CHECK (finished_at IS NOT NULL OR due_at IS NOT NULL OR awaits <> '{}'),
  ADD CONSTRAINT calls_running_is_leased CHECK (status <> 'running' OR (lease > 0 AND dispatched_at IS NOT NULL)),
  ADD CONSTRAINT calls_window_is_active CHECK (dispatched_at IS NULL OR status = ANY ('{queued,running}')),
  ADD CONSTRAINT calls_held_is_pending CHECK (
    (status = 'pending_approval') = (approval_status IS NOT DISTINCT FROM 'pending')),
  ADD CONSTRAINT calls_sent_only_if_approved CHECK (
    approval_status IS NULL OR approval_status = 'approved' OR (attempts = 0 AND NOT sent));

-- For listing. They come first, so that a claim's own index is newer and wins a tie (see below).
CREATE INDEX calls_of_runner ON calls (tenant_id, runner, id) WHERE runner IS NOT NULL;
CREATE INDEX calls_of_answerer ON calls (tenant_id, answerer, id) WHERE answerer IS NOT NULL;

-- The engine's indexes hold only the calls that need something done, so they stay small however long the history.
CREATE INDEX calls_due ON calls (status, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX calls_backlog ON calls (tenant_id, tool, due_at) WHERE status = 'queued' AND dispatched_at IS NULL;
CREATE INDEX calls_window ON calls (tenant_id, tool) WHERE dispatched_at IS NOT NULL;
CREATE INDEX calls_awaiting ON calls (id) WHERE awaits <> '{}';
CREATE INDEX calls_unclaimed ON calls (tenant_id, coalesce(runner, subject), id)
  WHERE status = 'awaiting_result' AND claim_token IS NULL AND answerer IN ('caller', 'runner');
CREATE INDEX calls_claimed ON calls (tenant_id, tool) WHERE status = 'awaiting_result' AND claim_token IS NOT NULL;

-- Most calls have none of these, and so pay nothing for the index.
CREATE UNIQUE INDEX calls_children ON calls (parent_id, step, position) WHERE parent_id IS NOT NULL;
CREATE INDEX calls_under_root ON calls (root_id) WHERE root_id IS NOT NULL;
CREATE INDEX calls_of_batch ON calls (batch_id, position) WHERE batch_id IS NOT NULL;
CREATE INDEX calls_of_session ON calls (session_id, id) WHERE session_id IS NOT NULL;
CREATE INDEX calls_of_user ON calls (tenant_id, user_id, id) WHERE user_id IS NOT NULL;
CREATE INDEX calls_spawned ON calls (tenant_id, subject, id) WHERE spawned_by IS NOT NULL;
CREATE INDEX calls_cached ON calls (cache_key, finished_at) WHERE cache_key IS NOT NULL;
CREATE INDEX calls_approvals ON calls (tenant_id, id) WHERE approval_status IS NOT NULL;
CREATE INDEX calls_approvals_by_status ON calls (tenant_id, approval_status, id) WHERE approval_status IS NOT NULL;
CREATE INDEX calls_inbox ON calls (tenant_id, approval_expires_at, id) WHERE approval_status = 'pending';

-- On a table that was analysed while nearly empty, every index that holds the id costs the same, and the planner
-- takes the newest. It keeps that plan as the table grows, so the newest must be the one that starts with the id.
ALTER TABLE calls DROP CONSTRAINT calls_pkey, ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE batches DROP CONSTRAINT batches_pkey, ADD CONSTRAINT batches_pkey PRIMARY KEY (id);

-- Dead rows pile up at the rate of calls, not in proportion to the table.
ALTER TABLE calls SET (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 50000);
