-- Every upload of a watch list. The current release says which is live.
CREATE TABLE list_versions (
  name       TEXT NOT NULL,
  version    BIGINT NOT NULL,
  entries    BIGINT NOT NULL,
  sha256     TEXT NOT NULL, -- of the entries as JSON
  created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  PRIMARY KEY (name, version)
);

CREATE TABLE list_contents (
  name    TEXT NOT NULL,
  version BIGINT NOT NULL,
  entries TEXT NOT NULL, -- a JSON array
  PRIMARY KEY (name, version)
);
