DROP VIEW run_harm;
DROP VIEW failure_harm;

-- When the project was last written, in microseconds. It tells a server whether what it remembers still holds.
ALTER TABLE projects ADD COLUMN changed BIGINT NOT NULL DEFAULT 0;
-- Ids leap after a restore, so the last one is no count.
ALTER TABLE projects ADD COLUMN runs BIGINT NOT NULL DEFAULT 0;
UPDATE projects SET runs = last_run;

-- What befell the server as a whole. After a restore, no id up to `last_id` is given out.
CREATE TABLE events (
  id BIGINT NOT NULL PRIMARY KEY, -- Its time, in microseconds.
  kind TEXT NOT NULL,
  project_name TEXT NOT NULL,
  made_by TEXT NOT NULL,
  reason TEXT NOT NULL,
  last_id BIGINT NOT NULL
) WITHOUT ROWID;

-- Trunk's order: see detectors/trunk/order.hpp. A commit that is not known to be on trunk has the place 0.
ALTER TABLE commits ADD COLUMN place BIGINT NOT NULL DEFAULT 0;
ALTER TABLE commits ADD COLUMN parent TEXT NOT NULL DEFAULT '';
ALTER TABLE commits ADD COLUMN vouched SMALLINT NOT NULL DEFAULT 0; -- A trusted run has had it.
ALTER TABLE commits ADD COLUMN parent_run BIGINT NOT NULL DEFAULT 0; -- The one that named its parent.
CREATE INDEX commits_by_parent ON commits (project, parent) WHERE parent <> '';
UPDATE commits SET
  vouched = coalesce((SELECT max(r.trusted) FROM runs r WHERE r.project = commits.project AND r.commit_id = commits.id), 0),
  place = coalesce((
    SELECT min(CASE WHEN r.time < r.received THEN r.time ELSE r.received END) FROM runs r
    WHERE r.project = commits.project AND r.commit_id = commits.id AND r.trunk + 0 = 1
  ), 0);
CREATE INDEX commits_by_place ON commits (project, place, id) WHERE place <> 0;
ALTER TABLE projects ADD COLUMN last_place BIGINT NOT NULL DEFAULT 0;
UPDATE projects SET last_place = coalesce((SELECT max(place) FROM commits c WHERE c.project = projects.id), 0);

-- A void run has the decision that made it so. It is then neither trusted nor on trunk, and no result is evidence.
ALTER TABLE runs ADD COLUMN voided BIGINT;
ALTER TABLE runs ADD COLUMN token BIGINT; -- 0 where it is no stored one, and NULL where that was not recorded.

-- What undoing a merge needs: the test that it was merged into itself, and the two entries as they were.
ALTER TABLE merges ADD COLUMN merged_into BIGINT NOT NULL DEFAULT 0;
UPDATE merges SET merged_into = successor;
ALTER TABLE merges ADD COLUMN its_entry TEXT;
ALTER TABLE merges ADD COLUMN other_entry TEXT;

-- The tests that have ever flaked, each with the project's `changed` from when its flakes last changed.
CREATE TABLE flaky_tests (
  project BIGINT NOT NULL,
  test BIGINT NOT NULL,
  changed BIGINT NOT NULL,
  PRIMARY KEY (project, test)
) WITHOUT ROWID;
INSERT INTO flaky_tests SELECT project, test, 0 FROM failures WHERE flakes > 0 UNION SELECT project, successor, 0 FROM merges;

-- The known tests that each listed entry that is not exact matches, once it is among the `matched_patterns`.
CREATE TABLE pattern_tests (
  project BIGINT NOT NULL,
  quarantine BIGINT NOT NULL,
  test BIGINT NOT NULL,
  PRIMARY KEY (project, quarantine, test)
) WITHOUT ROWID;
CREATE INDEX patterns_by_test ON pattern_tests (project, test);
CREATE TABLE matched_patterns (
  project BIGINT NOT NULL,
  quarantine BIGINT NOT NULL,
  PRIMARY KEY (project, quarantine)
) WITHOUT ROWID;

-- The version of the list in which an entry that is not exact last changed, and the last that was matched.
ALTER TABLE projects ADD COLUMN patterns_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN patterns_matched BIGINT NOT NULL DEFAULT 0;
UPDATE projects SET patterns_version = list_version;
CREATE INDEX held_quarantines ON quarantines (project, id) WHERE held = 1;
CREATE INDEX listings_by_addition ON listings (project, added);
CREATE INDEX listings_by_removal ON listings (project, removed) WHERE removed IS NOT NULL;
