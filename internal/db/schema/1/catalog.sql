-- Every upload of an algorithm or a policy. A row never changes and is never deleted.
CREATE TABLE algorithm_versions (
  name               TEXT NOT NULL,
  version            BIGINT NOT NULL,
  kind               TEXT NOT NULL, -- from here to second_person, what the source declares
  description        TEXT NOT NULL,
  selector           TEXT NOT NULL,
  weight             DOUBLE PRECISION NOT NULL,
  sources            TEXT NOT NULL,
  lists              TEXT NOT NULL,
  links              BIGINT NOT NULL,
  counts             TEXT NOT NULL,
  algorithms         TEXT NOT NULL,
  optional           TEXT NOT NULL,
  recheck_after_days BIGINT NOT NULL,
  second_person      BIGINT NOT NULL,
  sha256             TEXT NOT NULL, -- of the source, the tests and the modules
  fingerprint        TEXT NOT NULL, -- of the logic of the script and its modules, whatever their layout
  own_logic   TEXT NOT NULL,             -- the fingerprint of the script alone
  message            TEXT NOT NULL,
  tests              TEXT NOT NULL, -- {"passed", "failed"}
  created_at         BIGINT NOT NULL,
  created_by         TEXT NOT NULL,
  source             BLOB NOT NULL,
  PRIMARY KEY (name, version)
);
CREATE INDEX algorithm_versions_by_fingerprint ON algorithm_versions (fingerprint);
CREATE INDEX algorithm_versions_by_own_logic ON algorithm_versions (own_logic);

-- Every set of versions that has been live. The highest number is live now.
CREATE TABLE releases (
  number     BIGINT PRIMARY KEY,
  created_at BIGINT NOT NULL, -- never before that of a lower number
  created_by TEXT NOT NULL,
  algorithms TEXT NOT NULL,   -- {name: version}
  lists      TEXT NOT NULL    -- {name: version}
);

CREATE TABLE sources (
  name     TEXT PRIMARY KEY,
  settings TEXT NOT NULL -- as the API takes them: they name secrets, and hold none
);
