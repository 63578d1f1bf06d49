-- A row for each of algorithm_versions: apart because it can be large, and because an erasure can empty it.
CREATE TABLE algorithm_tests (
  name    TEXT NOT NULL,
  version BIGINT NOT NULL,
  file    BLOB NOT NULL,
  report  TEXT NOT NULL,
  PRIMARY KEY (name, version)
);
