-- Tells a server whether another has dropped tests, whose ids it may still have in memory.
ALTER TABLE projects ADD COLUMN tests_dropped BIGINT NOT NULL DEFAULT 0;

-- When the server started whose config file the list was last made to follow.
ALTER TABLE projects ADD COLUMN list_settings_since BIGINT NOT NULL DEFAULT 0;

-- How often a bot has taken the channel over, by which an earlier one sees that it is no longer its own.
ALTER TABLE channels ADD COLUMN claims BIGINT NOT NULL DEFAULT 0;
