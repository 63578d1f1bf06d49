CREATE TABLE audit_entries (
  number   BIGINT PRIMARY KEY,
  at       BIGINT NOT NULL,
  actor    TEXT NOT NULL,
  action   TEXT NOT NULL,
  subject  TEXT NOT NULL,
  details  TEXT NOT NULL,
  previous TEXT NOT NULL,
  hash     TEXT NOT NULL
);

-- One row: the last entry's number and hash.
CREATE TABLE audit_head (
  number BIGINT PRIMARY KEY,
  hash   TEXT NOT NULL
);
INSERT INTO audit_head VALUES (0, '');
