-- Tells a server whether another has dropped tests, whose ids it may still have in memory.
ALTER TABLE projects ADD COLUMN tests_dropped BIGINT NOT NULL DEFAULT 0;
