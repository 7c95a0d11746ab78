-- Written in the SQL that SQLite and PostgreSQL share, but for WITHOUT ROWID. Every key starts with the project.
-- Times are Unix milliseconds, booleans are 0 or 1, absent text is '', and short lists are JSON.
-- BYTEA columns hold a 16-byte digest or one of the encodings of storage/packing.hpp.

CREATE TABLE projects (
  id BIGINT NOT NULL PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  settings TEXT NOT NULL DEFAULT '{}', -- Those set through the API.
  list_settings BIGINT NOT NULL DEFAULT 0,
  time BIGINT NOT NULL DEFAULT 0,
  days BIGINT NOT NULL DEFAULT 0,
  list_version BIGINT NOT NULL DEFAULT 0,
  last_run BIGINT NOT NULL DEFAULT 0,
  last_test BIGINT NOT NULL DEFAULT 0,
  last_test_set BIGINT NOT NULL DEFAULT 0,
  last_commit BIGINT NOT NULL DEFAULT 0,
  last_quarantine BIGINT NOT NULL DEFAULT 0,
  last_decision BIGINT NOT NULL DEFAULT 0,
  last_incident BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE tests (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  digest BYTEA NOT NULL, -- Of suite and name.
  suite TEXT NOT NULL,
  name TEXT NOT NULL,
  file TEXT NOT NULL,
  selector TEXT NOT NULL,
  PRIMARY KEY (project, id),
  UNIQUE (project, digest)
) WITHOUT ROWID;

-- Shards repeat the same tests, so each distinct set is stored once.
CREATE TABLE test_sets (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  first_test BIGINT NOT NULL,
  last_test BIGINT NOT NULL,
  members BYTEA NOT NULL,
  PRIMARY KEY (project, id),
  UNIQUE (project, digest)
);

-- Ids follow the order in which commits were first seen.
CREATE TABLE commits (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  sha TEXT NOT NULL,
  PRIMARY KEY (project, id),
  UNIQUE (project, sha)
) WITHOUT ROWID;

CREATE TABLE runs (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  run_key BYTEA NOT NULL, -- What makes a run count once.
  digest BYTEA NOT NULL,  -- Of its files and parameters.
  commit_id BIGINT NOT NULL,
  platform TEXT NOT NULL,
  variant TEXT NOT NULL,
  trunk SMALLINT NOT NULL,
  branch TEXT NOT NULL,
  pr BIGINT,
  head TEXT NOT NULL,
  base TEXT NOT NULL,
  job TEXT NOT NULL,
  ci_run TEXT NOT NULL,
  attempt BIGINT,
  log_url TEXT NOT NULL,
  shard BIGINT NOT NULL,
  shards BIGINT NOT NULL,
  partial SMALLINT NOT NULL,
  fixes TEXT NOT NULL,
  merged_pr BIGINT,
  time BIGINT NOT NULL,
  exit_code BIGINT,
  repeat_count BIGINT,
  isolated SMALLINT NOT NULL,
  list_version BIGINT,
  list_mode TEXT NOT NULL,
  made_by TEXT NOT NULL,
  trusted SMALLINT NOT NULL,
  received BIGINT NOT NULL,
  passed BIGINT NOT NULL,
  failed BIGINT NOT NULL,
  skipped BIGINT NOT NULL,
  tests BIGINT NOT NULL,
  failed_tests BIGINT NOT NULL,
  unnamed_failures BIGINT NOT NULL,
  usual_tests BIGINT NOT NULL,
  totals TEXT NOT NULL DEFAULT '[]', -- Per test file, where a build tool gave no more.
  -- The first answer, which a repeated delivery gets again.
  ok SMALLINT NOT NULL DEFAULT 0,
  problems TEXT NOT NULL DEFAULT '[]',
  warnings TEXT NOT NULL DEFAULT '[]',
  flaky_tests BYTEA,
  PRIMARY KEY (project, id),
  UNIQUE (project, run_key)
) WITHOUT ROWID;
CREATE INDEX runs_by_commit ON runs (project, commit_id);
CREATE INDEX runs_by_head ON runs (project, head) WHERE head <> '';
CREATE INDEX runs_by_pr ON runs (project, pr) WHERE pr IS NOT NULL;
CREATE INDEX trunk_runs ON runs (project, platform, commit_id) WHERE trunk = 1;
CREATE INDEX whole_runs_by_job ON runs (project, platform, job, variant, shards, shard, id)
  WHERE partial = 0 AND isolated = 0 AND trusted = 1 AND tests > 0;

-- A run's results, packed. A test of `ran` passed every time unless `failures` has a row for it.
CREATE TABLE run_parts (
  project BIGINT NOT NULL,
  run BIGINT NOT NULL,
  part BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  platform TEXT NOT NULL,
  variant TEXT NOT NULL,
  isolated SMALLINT NOT NULL,
  evidence SMALLINT NOT NULL,
  ran BIGINT,     -- A test set, or NULL for none.
  skipped BIGINT, -- Likewise.
  repeats BYTEA,
  durations BYTEA,
  PRIMARY KEY (project, run, part)
);
CREATE INDEX run_parts_by_commit ON run_parts (project, commit_id, platform, variant, ran);

-- The report files that a build cache may hand out again, each with the run that first had it.
CREATE TABLE stamps (
  project BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  run BIGINT NOT NULL,
  PRIMARY KEY (project, digest)
) WITHOUT ROWID;

-- A row per test that failed in a run and variant.
CREATE TABLE failures (
  project BIGINT NOT NULL,
  run BIGINT NOT NULL,
  test BIGINT NOT NULL,
  variant TEXT NOT NULL,
  commit_id BIGINT NOT NULL,
  platform TEXT NOT NULL,
  time BIGINT NOT NULL,
  attempts TEXT NOT NULL, -- Such as 'FFP': see model/failure.hpp.
  signature BIGINT NOT NULL,
  signatures TEXT NOT NULL,
  message TEXT NOT NULL,
  evidence SMALLINT NOT NULL,
  mismatch TEXT,
  incident BIGINT,
  infrastructure TEXT NOT NULL,
  broken SMALLINT NOT NULL,
  -- These three change as other runs of the commit arrive.
  standing TEXT NOT NULL,
  passed_in_suite SMALLINT NOT NULL,
  flakes BIGINT NOT NULL,
  -- The verdict that the upload was given.
  cause TEXT NOT NULL DEFAULT 'new',
  excused SMALLINT NOT NULL DEFAULT 0,
  reason TEXT NOT NULL DEFAULT '',
  attempts_to_settle BIGINT,
  PRIMARY KEY (project, run, test, variant)
) WITHOUT ROWID;
CREATE INDEX failures_by_commit ON failures (project, commit_id, test, platform, variant);
CREATE INDEX failures_by_test ON failures (project, test, time);
CREATE INDEX flakes_by_test ON failures (project, test, time) WHERE flakes > 0;

-- Running totals for each test that has failed on a commit, platform and variant.
CREATE TABLE tallies (
  project BIGINT NOT NULL,
  commit_id BIGINT NOT NULL,
  platform TEXT NOT NULL,
  variant TEXT NOT NULL,
  test BIGINT NOT NULL,
  passes BIGINT NOT NULL,
  failures BIGINT NOT NULL,
  incident_failures BIGINT NOT NULL,
  last_failure BIGINT NOT NULL,
  settled SMALLINT NOT NULL,
  PRIMARY KEY (project, commit_id, platform, variant, test)
) WITHOUT ROWID;
CREATE INDEX tallies_by_time ON tallies (project, last_failure);

-- Running totals for each test that has flaked on a platform: see model/watch.hpp.
CREATE TABLE watches (
  project BIGINT NOT NULL,
  platform TEXT NOT NULL,
  test BIGINT NOT NULL,
  variants TEXT NOT NULL,
  signatures TEXT NOT NULL,
  fails_alone SMALLINT NOT NULL,
  reopenings BIGINT NOT NULL,
  trials BIGINT NOT NULL,
  failed_trials BIGINT NOT NULL,
  span BIGINT NOT NULL,
  last_failed_run BIGINT NOT NULL,
  last_failure BIGINT NOT NULL,
  passes BIGINT NOT NULL,
  first_pass BIGINT NOT NULL,
  last_pass BIGINT NOT NULL,
  last_in_suite BIGINT NOT NULL,
  last_skipped BIGINT NOT NULL,
  proof_passes BIGINT NOT NULL,
  proof_commit TEXT NOT NULL,
  proof_pr BIGINT,
  PRIMARY KEY (project, platform, test)
) WITHOUT ROWID;

-- The tests that are failing on trunk now.
CREATE TABLE trunk_streaks (
  project BIGINT NOT NULL,
  platform TEXT NOT NULL,
  test BIGINT NOT NULL,
  variant TEXT NOT NULL,
  signature BIGINT NOT NULL,
  commits BIGINT NOT NULL,
  steady_commits BIGINT NOT NULL,
  first_commit BIGINT NOT NULL,
  first_steady_commit BIGINT NOT NULL,
  last_commit BIGINT NOT NULL,
  last_run BIGINT NOT NULL,
  first_time BIGINT NOT NULL,
  last_time BIGINT NOT NULL,
  state TEXT NOT NULL,
  PRIMARY KEY (project, platform, test, variant)
) WITHOUT ROWID;

-- The tests that trunk has ever had on a platform: a bit for each of 4,096 ids, the lowest first.
CREATE TABLE trunk_tests (
  project BIGINT NOT NULL,
  platform TEXT NOT NULL,
  block BIGINT NOT NULL,
  bits BYTEA NOT NULL,
  PRIMARY KEY (project, platform, block)
) WITHOUT ROWID;

CREATE TABLE signatures (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  version BIGINT NOT NULL, -- Of the function that made it.
  text TEXT NOT NULL,
  PRIMARY KEY (project, id)
) WITHOUT ROWID;

-- The whole text of the newest few failures of a test with a signature.
CREATE TABLE samples (
  project BIGINT NOT NULL,
  test BIGINT NOT NULL,
  signature BIGINT NOT NULL,
  run BIGINT NOT NULL,
  message BYTEA NOT NULL,
  trace BYTEA NOT NULL,
  PRIMARY KEY (project, test, signature, run)
);

CREATE TABLE incidents (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  run BIGINT NOT NULL,
  time BIGINT NOT NULL,
  tests BIGINT NOT NULL,
  signature BIGINT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (project, id)
) WITHOUT ROWID;
CREATE INDEX incidents_by_signature ON incidents (project, signature, time);

-- A quarantine as it is now, open or closed.
CREATE TABLE quarantines (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  test BIGINT, -- NULL unless it matches exactly one test.
  active SMALLINT NOT NULL, -- Open, or held.
  held SMALLINT NOT NULL,
  seen_day BIGINT NOT NULL, -- The last of the project's days with runs on which it changed or its test appeared.
  state TEXT NOT NULL,
  PRIMARY KEY (project, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX quarantines_by_test ON quarantines (project, test) WHERE test IS NOT NULL;
CREATE INDEX active_quarantines ON quarantines (project, seen_day, test) WHERE active = 1;

-- The disable list in all its versions: a row is on it from version `added` until just before `removed`.
CREATE TABLE listings (
  project BIGINT NOT NULL,
  quarantine BIGINT NOT NULL,
  added BIGINT NOT NULL,
  removed BIGINT,
  test BIGINT,
  expires BIGINT,
  listing TEXT NOT NULL,
  PRIMARY KEY (project, quarantine, added)
) WITHOUT ROWID;
CREATE INDEX current_listings ON listings (project, test) WHERE removed IS NULL;
CREATE INDEX expiring_listings ON listings (project, expires) WHERE removed IS NULL AND expires IS NOT NULL;

CREATE TABLE decisions (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  time BIGINT NOT NULL,
  action TEXT NOT NULL,
  quarantine BIGINT,
  test BIGINT,
  suite TEXT NOT NULL,
  name TEXT NOT NULL,
  platform TEXT NOT NULL,
  reason TEXT NOT NULL,
  evidence TEXT NOT NULL,
  made_by TEXT NOT NULL,
  trusted SMALLINT NOT NULL,
  run BIGINT,
  PRIMARY KEY (project, id)
) WITHOUT ROWID;
CREATE INDEX automatic_quarantines ON decisions (project, time) WHERE action IN ('disable', 'reopen') AND run IS NOT NULL;
CREATE INDEX decisions_by_run ON decisions (project, run) WHERE run IS NOT NULL;
