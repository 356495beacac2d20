-- claimed is another installation that an event has named since GitHub last confirmed the row, or 0.
ALTER TABLE repos ADD COLUMN claimed BIGINT NOT NULL DEFAULT 0;
