ALTER TABLE runs ADD COLUMN duration_ms BIGINT NOT NULL DEFAULT 0; -- The sum over its executions.
ALTER TABLE runs ADD COLUMN producer TEXT NOT NULL DEFAULT '';     -- The runner that wrote its report.
ALTER TABLE failures ADD COLUMN duration_ms BIGINT NOT NULL DEFAULT 0; -- Of its failed attempts.
ALTER TABLE failures ADD COLUMN is_error SMALLINT NOT NULL DEFAULT 0;

-- Finds the other parameter sets of a test.
CREATE INDEX tests_by_name ON tests (project, substr(name, 1, 48));
CREATE INDEX decisions_by_test ON decisions (project, test) WHERE test IS NOT NULL;

CREATE TABLE code_owners (
  project BIGINT NOT NULL PRIMARY KEY,
  root TEXT NOT NULL,
  content TEXT NOT NULL
);

-- A renamed test. Its results stay under its own id, and are read with its successor's, which has no successor.
CREATE TABLE merges (
  project BIGINT NOT NULL,
  test BIGINT NOT NULL,
  successor BIGINT NOT NULL,
  PRIMARY KEY (project, test)
) WITHOUT ROWID;
CREATE INDEX merges_by_successor ON merges (project, successor);

-- The harm of each failure, and of each trusted run. docs/pages.md defines it.
CREATE VIEW failure_harm AS
SELECT f.project, f.run, f.test, f.platform, f.time, f.time / 86400000 AS day, f.excused, f.cause, f.attempts, f.duration_ms,
  r.duration_ms AS run_ms,
  CASE WHEN f.incident IS NULL THEN 1 ELSE 0 END AS own,
  CASE WHEN (f.standing <> 'unsettled' OR f.cause = 'known_flake') AND f.incident IS NULL AND f.infrastructure = ''
    AND r.isolated = 0 THEN 1 ELSE 0 END AS flaky,
  CASE WHEN f.excused = 0 AND r.ok = 0 THEN 1 ELSE 0 END AS blocked
FROM failures f CROSS JOIN runs r WHERE r.project = f.project AND r.id = f.run AND f.evidence = 1;

CREATE VIEW run_harm AS
SELECT r.project, r.id AS run, r.platform, r.time / 86400000 AS day, r.ok, r.passed, r.failed, r.skipped, r.duration_ms,
  (SELECT coalesce(sum(flaky), 0) FROM failure_harm h WHERE h.project = r.project AND h.run = r.id) AS flaky_failures,
  (SELECT coalesce(sum(flaky * h.duration_ms), 0) FROM failure_harm h WHERE h.project = r.project AND h.run = r.id) AS flaky_ms,
  (SELECT coalesce(min(flaky), 0) FROM failure_harm h WHERE h.project = r.project AND h.run = r.id AND blocked = 1
    AND r.problems = '[]' AND r.unnamed_failures = 0) AS flake_failed_it,
  (SELECT coalesce(max(excused), 0) FROM failure_harm h WHERE h.project = r.project AND h.run = r.id AND r.ok = 1
    AND r.isolated = 0 AND cause <> 'unstable' AND (r.exit_code <> 0 OR lower(attempts) NOT LIKE '%p%')) AS saved
FROM runs r WHERE r.trusted = 1;

-- Those views, summed by day since 1970, so that a report costs the same however many runs a day has.
CREATE TABLE test_days (
  project BIGINT NOT NULL,
  day BIGINT NOT NULL,
  test BIGINT NOT NULL,
  platform TEXT NOT NULL,
  failures BIGINT NOT NULL,
  flaky_failures BIGINT NOT NULL,
  builds_failed BIGINT NOT NULL,
  lost_ms BIGINT NOT NULL,
  last_failure BIGINT NOT NULL,
  PRIMARY KEY (project, day, test, platform)
) WITHOUT ROWID;

CREATE TABLE platform_days (
  project BIGINT NOT NULL,
  day BIGINT NOT NULL,
  platform TEXT NOT NULL,
  runs BIGINT NOT NULL,
  failed_runs BIGINT NOT NULL,
  passed BIGINT NOT NULL,
  failed BIGINT NOT NULL,
  skipped BIGINT NOT NULL,
  flaky_failures BIGINT NOT NULL,
  builds_failed BIGINT NOT NULL,
  builds_saved BIGINT NOT NULL,
  lost_ms BIGINT NOT NULL,
  PRIMARY KEY (project, day, platform)
) WITHOUT ROWID;

-- Each platform's newest trusted run.
CREATE TABLE platforms (
  project BIGINT NOT NULL,
  platform TEXT NOT NULL,
  run BIGINT NOT NULL,
  time BIGINT NOT NULL,
  PRIMARY KEY (project, platform)
) WITHOUT ROWID;

INSERT INTO test_days
SELECT project, day, test, platform, count(*), sum(flaky),
  count(DISTINCT CASE WHEN flaky * blocked = 1 THEN run END), 0, max(time)
FROM failure_harm WHERE own = 1 GROUP BY project, day, test, platform;

INSERT INTO platform_days
SELECT project, day, platform, count(*), sum(1 - ok), sum(passed), sum(failed), sum(skipped), sum(flaky_failures),
  sum(flake_failed_it), sum(saved), 0
FROM run_harm GROUP BY project, day, platform;

INSERT INTO platforms
SELECT project, platform, id, time FROM (
  SELECT project, platform, id, time, row_number() OVER (PARTITION BY project, platform ORDER BY time DESC, id DESC) AS place
  FROM runs WHERE trusted = 1
) newest WHERE place = 1;
