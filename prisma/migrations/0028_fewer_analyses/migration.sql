-- These tables are history: what is added looks like what is there. So they are analysed when they have grown by half.
-- At the default of a tenth, analysing takes a fifth of Postgres's time under load until they are large.
-- A call and a batch each count twice, since they change when they end.
ALTER TABLE calls SET (autovacuum_analyze_scale_factor = 1);
ALTER TABLE batches SET (autovacuum_analyze_scale_factor = 1);
ALTER TABLE idempotency_keys SET (autovacuum_analyze_scale_factor = 0.5);
ALTER TABLE packed_events SET (autovacuum_analyze_scale_factor = 0.5);
