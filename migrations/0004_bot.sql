ALTER TABLE runs ADD COLUMN unstable_issue BIGINT;

-- The jobs that open issues call unstable or disabled.
CREATE TABLE job_issues (
  project BIGINT NOT NULL,
  number BIGINT NOT NULL,
  state TEXT NOT NULL,
  job TEXT NOT NULL,
  author TEXT NOT NULL,
  url TEXT NOT NULL,
  PRIMARY KEY (project, number)
) WITHOUT ROWID;

-- A tracker or a destination of notifications, with how far it has followed the log and the runs.
CREATE TABLE channels (
  project BIGINT NOT NULL,
  name TEXT NOT NULL,
  last_decision BIGINT NOT NULL,
  last_run BIGINT NOT NULL,
  failures BIGINT NOT NULL, -- In a row.
  paused_until BIGINT NOT NULL,
  last_success BIGINT,
  last_error TEXT NOT NULL,
  last_error_time BIGINT,
  PRIMARY KEY (project, name)
) WITHOUT ROWID;

-- Outgoing work. A row goes when it is done.
CREATE TABLE tasks (
  project BIGINT NOT NULL,
  channel TEXT NOT NULL,
  id BIGINT NOT NULL,
  kind TEXT NOT NULL,
  subject BIGINT NOT NULL,
  created BIGINT NOT NULL,
  not_before BIGINT NOT NULL,
  attempts BIGINT NOT NULL,
  payload TEXT NOT NULL,
  PRIMARY KEY (project, channel, id)
);
CREATE INDEX fresh_tasks ON tasks (project, channel, kind, subject) WHERE attempts = 0;

-- What a channel remembers, such as each issue as it was last agreed. bot/ has the keys and their JSON.
CREATE TABLE channel_notes (
  project BIGINT NOT NULL,
  channel TEXT NOT NULL,
  name TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (project, channel, name)
);
