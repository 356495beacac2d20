-- When a survey last made sure that GitHub still has the commit's checks, or else first met the row. It is 0 until then.
ALTER TABLE heads ADD COLUMN sought_at BIGINT NOT NULL DEFAULT 0;
