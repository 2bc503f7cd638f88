-- CreateTable
CREATE TABLE "identities" (
    "tenant_id" TEXT NOT NULL,
    "config" TEXT,
    "version" INTEGER NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "identities_pkey" PRIMARY KEY ("tenant_id")
);

-- CreateTable
CREATE TABLE "identity_audiences" (
    "issuer" TEXT NOT NULL,
    "audience" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "identity_audiences_pkey" PRIMARY KEY ("issuer","audience")
);

-- CreateTable
CREATE TABLE "notifications" (
    "tenant_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "events" TEXT[],
    "url" TEXT,
    "secret" TEXT,
    "recipients" TEXT[],
    "enabled" BOOLEAN NOT NULL,
    "disabled_reason" TEXT,
    "position" BIGINT NOT NULL,
    "version" INTEGER NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "notifications_pkey" PRIMARY KEY ("tenant_id","name")
);

-- CreateTable
CREATE TABLE "deliveries" (
    "id" TEXT NOT NULL,
    "tenant_id" TEXT NOT NULL,
    "notification" TEXT NOT NULL,
    "sequence" BIGINT NOT NULL,
    "event_type" TEXT NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'pending',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "leased_until" TIMESTAMPTZ(3),
    "give_up_at" TIMESTAMPTZ(3) NOT NULL,
    "response_status" INTEGER,
    "error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("tenant_id","id")
);

-- CreateIndex
CREATE INDEX "identity_audiences_tenant_id_idx" ON "identity_audiences"("tenant_id");

-- CreateIndex
CREATE INDEX "deliveries_tenant_id_notification_status_due_at_idx" ON "deliveries"("tenant_id", "notification", "status", "due_at");

-- CreateIndex
CREATE INDEX "deliveries_give_up_at_idx" ON "deliveries"("give_up_at");

-- AddForeignKey
ALTER TABLE "identities" ADD CONSTRAINT "identities_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "identity_audiences" ADD CONSTRAINT "identity_audiences_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "notifications" ADD CONSTRAINT "notifications_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_tenant_id_notification_fkey" FOREIGN KEY ("tenant_id", "notification") REFERENCES "notifications"("tenant_id", "name") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE notifications ADD CONSTRAINT notifications_address CHECK (
  CASE kind WHEN 'email' THEN cardinality(recipients) > 0 ELSE kind IN ('webhook', 'slack') AND url IS NOT NULL END
);
ALTER TABLE deliveries ADD CONSTRAINT deliveries_status CHECK (
  status IN ('pending', 'delivered', 'failed') AND (status = 'pending') = (finished_at IS NULL)
);
