-- The last change of each setting through the API. `was` is the JSON of its value before.
CREATE TABLE setting_changes (
  project BIGINT NOT NULL,
  name TEXT NOT NULL,
  time BIGINT NOT NULL,
  made_by TEXT NOT NULL,
  was TEXT NOT NULL,
  PRIMARY KEY (project, name)
);

-- A tracker also succeeds by only reading, so it has delivered where it remembers an issue.
ALTER TABLE channels ADD COLUMN last_delivery BIGINT;
UPDATE channels SET last_delivery = last_success WHERE name <> 'tracker' OR EXISTS (
  SELECT 1 FROM channel_notes n WHERE n.project = channels.project AND n.channel = 'tracker' AND n.name LIKE '%issue/%');

-- The jobs that flakes lost are counted anew, as insights/harm.cpp counts them, for the days that have all their runs.
ALTER TABLE test_days ADD COLUMN jobs_rerun BIGINT NOT NULL DEFAULT 0;
ALTER TABLE platform_days ADD COLUMN jobs_rerun BIGINT NOT NULL DEFAULT 0;

CREATE TABLE weighed_failures AS
SELECT f.project, f.run, f.test, r.platform, r.time / 86400000 AS day, f.duration_ms, r.duration_ms AS run_ms, r.ok,
  CASE WHEN (f.standing = 'flaky' OR f.cause = 'known_flake') AND f.incident IS NULL AND f.infrastructure = ''
    AND r.isolated = 0 THEN 1 ELSE 0 END AS harms,
  CASE WHEN r.ok = 0 THEN 1 - f.excused
    WHEN f.standing = 'flaky' AND f.passed_in_suite = 1 AND lower(f.attempts) NOT LIKE '%p%' AND f.cause <> 'flaky' THEN 1
    ELSE 0 END AS decides,
  CASE WHEN r.problems <> '[]' OR r.unnamed_failures > 0 THEN 1 ELSE 0 END AS has_problems
FROM failures f CROSS JOIN runs r WHERE r.project = f.project AND r.id = f.run AND f.evidence = 1 AND r.trusted = 1;

CREATE TABLE weighed_runs AS
SELECT project, run, platform, day, run_ms, ok, sum(harms * duration_ms) AS attempts_ms,
  max(harms * decides) * (1 - (1 - ok) * max(CASE WHEN has_problems = 1 OR decides > harms THEN 1 ELSE 0 END)) AS lost
FROM weighed_failures GROUP BY project, run, platform, day, run_ms, ok;

UPDATE platform_days SET builds_failed = w.builds, jobs_rerun = w.reruns, lost_ms = w.ms FROM (
  SELECT project, day, platform, sum(lost * (1 - ok)) AS builds, sum(lost * ok) AS reruns,
    sum(attempts_ms + lost * run_ms) AS ms
  FROM weighed_runs GROUP BY project, day, platform
) w WHERE w.project = platform_days.project AND w.day = platform_days.day AND w.platform = platform_days.platform
  AND w.day * 86400000 >= (SELECT kept_since FROM projects p WHERE p.id = w.project);

UPDATE test_days SET builds_failed = w.builds, jobs_rerun = w.reruns, lost_ms = w.ms FROM (
  SELECT project, day, test, platform, sum(lost * (1 - ok)) AS builds, sum(lost * ok) AS reruns,
    sum(attempts_ms + lost * run_ms) AS ms
  FROM (
    SELECT f.project, f.day, f.test, f.platform, f.ok, f.run_ms, sum(f.harms * f.duration_ms) AS attempts_ms,
      max(f.harms * f.decides * r.lost) AS lost
    FROM weighed_failures f JOIN weighed_runs r ON r.project = f.project AND r.run = f.run
    GROUP BY f.project, f.run, f.day, f.test, f.platform, f.ok, f.run_ms
  ) in_runs GROUP BY project, day, test, platform
) w WHERE w.project = test_days.project AND w.day = test_days.day AND w.test = test_days.test
  AND w.platform = test_days.platform AND w.day * 86400000 >= (SELECT kept_since FROM projects p WHERE p.id = w.project);

DROP TABLE weighed_runs;
DROP TABLE weighed_failures;
