-- A token names its project, which need not exist yet; '' is all of them. Only the SHA-256 of a secret is stored.
CREATE TABLE tokens (
  project_name TEXT NOT NULL,
  id BIGINT NOT NULL PRIMARY KEY,
  digest BYTEA NOT NULL UNIQUE,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  created BIGINT NOT NULL,
  made_by TEXT NOT NULL,
  revoked BIGINT
) WITHOUT ROWID;

-- A browser that has signed in. It is worth what its token is worth.
CREATE TABLE sign_ins (
  digest BYTEA NOT NULL PRIMARY KEY,
  token_digest BYTEA NOT NULL,
  expires BIGINT NOT NULL
) WITHOUT ROWID;

-- 0 while only untrusted uploads have named the test, so that its file and selector are anyone's word.
ALTER TABLE tests ADD COLUMN vouched SMALLINT NOT NULL DEFAULT 1;
