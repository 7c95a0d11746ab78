-- How a run of a change stands to each flaky test that the door has found there. What is open follows from the rows
-- of the runs that still count: see detectors/door/findings.hpp.
CREATE TABLE findings (
  project BIGINT NOT NULL,
  run BIGINT NOT NULL,
  test BIGINT NOT NULL,
  pr BIGINT, -- These two are the run's.
  branch TEXT NOT NULL,
  state TEXT NOT NULL,
  why TEXT NOT NULL,
  found_on TEXT NOT NULL,
  failures BIGINT NOT NULL,
  attempts BIGINT NOT NULL,
  passes BIGINT NOT NULL,
  passes_needed BIGINT NOT NULL,
  trunk_runs BIGINT NOT NULL,
  trunk_failures BIGINT NOT NULL,
  reason TEXT NOT NULL,
  message TEXT NOT NULL,
  command TEXT NOT NULL,
  PRIMARY KEY (project, run, test)
) WITHOUT ROWID;
CREATE INDEX findings_by_pr ON findings (project, pr) WHERE pr IS NOT NULL;
CREATE INDEX findings_by_test ON findings (project, test);
CREATE INDEX findings_by_branch ON findings (project, branch);

-- A run of a change takes `test` to be `was` under a new name. Once that reaches trunk, it is among the `merges`.
-- Where the two are one, the run takes a test that was merged to be another of that name.
CREATE TABLE renames (
  project BIGINT NOT NULL,
  run BIGINT NOT NULL,
  test BIGINT NOT NULL,
  was BIGINT NOT NULL,
  PRIMARY KEY (project, run, test)
) WITHOUT ROWID;
CREATE INDEX renames_by_test ON renames (project, test, run);
