ALTER TABLE "calls" ADD COLUMN "earlier_facts" TEXT;

ALTER TABLE calls ALTER "earlier_facts" SET STATISTICS 0;
