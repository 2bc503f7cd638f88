-- ANALYZE keeps samples of each column in pg_statistic, where no erasure reaches them, and sorting payloads
-- for those samples took a tenth of Postgres's time under load. No plan depends on these columns' values.
ALTER TABLE calls
  ALTER "arguments" SET STATISTICS 0,
  ALTER "proposed_arguments" SET STATISTICS 0,
  ALTER "repairs" SET STATISTICS 0,
  ALTER "context" SET STATISTICS 0,
  ALTER "reason" SET STATISTICS 0,
  ALTER "metadata" SET STATISTICS 0,
  ALTER "salt" SET STATISTICS 0,
  ALTER "arguments_hash" SET STATISTICS 0,
  ALTER "traceparent" SET STATISTICS 0,
  ALTER "pins" SET STATISTICS 0,
  ALTER "layers" SET STATISTICS 0,
  ALTER "provider_call_id" SET STATISTICS 0,
  ALTER "decision" SET STATISTICS 0,
  ALTER "charges" SET STATISTICS 0,
  ALTER "cache_key" SET STATISTICS 0,
  ALTER "asks" SET STATISTICS 0,
  ALTER "votes" SET STATISTICS 0,
  ALTER "state" SET STATISTICS 0,
  ALTER "result" SET STATISTICS 0,
  ALTER "error" SET STATISTICS 0,
  ALTER "warnings" SET STATISTICS 0,
  ALTER "progress" SET STATISTICS 0,
  ALTER "usage" SET STATISTICS 0,
  ALTER "answer_digest" SET STATISTICS 0;

ALTER TABLE batches
  ALTER "requests" SET STATISTICS 0,
  ALTER "results" SET STATISTICS 0,
  ALTER "metadata" SET STATISTICS 0;

ALTER TABLE sessions
  ALTER "context" SET STATISTICS 0,
  ALTER "metadata" SET STATISTICS 0;

ALTER TABLE session_state
  ALTER "key" SET STATISTICS 0,
  ALTER "value" SET STATISTICS 0;

ALTER TABLE idempotency_keys
  ALTER "fingerprint" SET STATISTICS 0;

ALTER TABLE events
  ALTER "actor" SET STATISTICS 0,
  ALTER "data" SET STATISTICS 0,
  ALTER "at" SET STATISTICS 0,
  ALTER "hash" SET STATISTICS 0,
  ALTER "seal" SET STATISTICS 0;

ALTER TABLE unsealed_events
  ALTER "data" SET STATISTICS 0;
