-- How a run was made. The JSON has its command, folder and seeds, and `test_order` is the id of its order.
CREATE TABLE recipes (
  project BIGINT NOT NULL,
  run BIGINT NOT NULL,
  test_order BIGINT NOT NULL,
  recipe TEXT NOT NULL,
  PRIMARY KEY (project, run)
) WITHOUT ROWID;
CREATE INDEX recipes_by_order ON recipes (project, test_order);

-- Each distinct order of tests, once. The id is a hash of it.
CREATE TABLE orders (
  project BIGINT NOT NULL,
  id BIGINT NOT NULL,
  members BYTEA NOT NULL,
  PRIMARY KEY (project, id)
);

-- The newest diagnosis of a test on a platform. `id` is that of the decision which logged it.
CREATE TABLE diagnoses (
  project BIGINT NOT NULL,
  test BIGINT NOT NULL,
  platform TEXT NOT NULL,
  id BIGINT NOT NULL,
  diagnosis TEXT NOT NULL,
  PRIMARY KEY (project, test, platform)
);

-- What a listed test has done at a commit that means to fix it. `keys` are those of the requests that it adds up.
CREATE TABLE trials (
  project BIGINT NOT NULL,
  test BIGINT NOT NULL,
  platform TEXT NOT NULL,
  sha TEXT NOT NULL,
  pr BIGINT,
  diagnosis BIGINT NOT NULL, -- 0 for the whole command.
  passes BIGINT NOT NULL,
  failures BIGINT NOT NULL,
  passes_needed BIGINT NOT NULL,
  proved BIGINT NOT NULL,
  time BIGINT NOT NULL,
  keys TEXT NOT NULL,
  PRIMARY KEY (project, test, platform, sha)
) WITHOUT ROWID;
CREATE INDEX trials_proved ON trials (project, platform) WHERE proved = 1;
