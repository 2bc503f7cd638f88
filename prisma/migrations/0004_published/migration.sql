-- CreateTable
CREATE TABLE "published" (
    "tenant_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "deleted_at" TIMESTAMPTZ(3),
    "updated_by" TEXT NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "published_pkey" PRIMARY KEY ("tenant_id","kind","name")
);

-- CreateTable
CREATE TABLE "published_versions" (
    "tenant_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "definition" TEXT NOT NULL,
    "created_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "published_versions_pkey" PRIMARY KEY ("tenant_id","kind","name","version")
);

-- AddForeignKey
ALTER TABLE "published" ADD CONSTRAINT "published_tenant_id_fkey" FOREIGN KEY ("tenant_id") REFERENCES "tenants"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "published_versions" ADD CONSTRAINT "published_versions_tenant_id_kind_name_fkey" FOREIGN KEY ("tenant_id", "kind", "name") REFERENCES "published"("tenant_id", "kind", "name") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "published" ADD CONSTRAINT "published_kind" CHECK (kind IN ('app', 'agent'));
