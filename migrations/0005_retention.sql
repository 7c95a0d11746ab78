ALTER TABLE projects ADD COLUMN expired_run BIGINT NOT NULL DEFAULT 0; -- The runs up to this one have lost their detail.
ALTER TABLE projects ADD COLUMN kept_since BIGINT NOT NULL DEFAULT 0;  -- All those ran before this time.

-- What is left of an expired run that nothing refers to, so that it still counts only once.
CREATE TABLE expired_keys (
  project BIGINT NOT NULL,
  run_key BYTEA NOT NULL,
  run BIGINT NOT NULL,
  PRIMARY KEY (project, run_key)
) WITHOUT ROWID;

-- The newest run that has each test set, apart from the set so that its long row is written only once.
CREATE TABLE set_uses (
  project BIGINT NOT NULL,
  test_set BIGINT NOT NULL,
  run BIGINT NOT NULL,
  PRIMARY KEY (project, test_set)
) WITHOUT ROWID;
INSERT INTO set_uses
SELECT project, test_set, max(run) FROM (
  SELECT project, ran AS test_set, run FROM run_parts UNION ALL SELECT project, skipped, run FROM run_parts
) uses WHERE test_set IS NOT NULL GROUP BY project, test_set;

CREATE INDEX incidents_by_run ON incidents (project, run);
CREATE INDEX stamps_by_run ON stamps (project, run);

-- A signature goes with the run that first had it, and comes back with the next.
ALTER TABLE signatures ADD COLUMN run BIGINT NOT NULL DEFAULT 0;
CREATE INDEX signatures_by_run ON signatures (project, run);

-- With the run in it, the newest few runs of a set are found without reading the rest.
DROP INDEX run_parts_by_commit;
CREATE INDEX run_parts_by_commit ON run_parts (project, commit_id, platform, variant, ran, run);
