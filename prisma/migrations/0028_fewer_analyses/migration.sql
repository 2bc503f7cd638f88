-- These tables are history: what is added looks like what is there. By default they are analysed whenever a tenth has
-- changed, which under load took a fifth of Postgres's time until they were large. Now it is when they have grown by
-- half. A call and a batch each count twice, since they change when they end.
ALTER TABLE calls SET (autovacuum_analyze_scale_factor = 1);
ALTER TABLE batches SET (autovacuum_analyze_scale_factor = 1);
ALTER TABLE idempotency_keys SET (autovacuum_analyze_scale_factor = 0.5);
ALTER TABLE packed_events SET (autovacuum_analyze_scale_factor = 0.5);
