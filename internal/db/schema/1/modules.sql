-- Every text that a module has had. A row never changes and is never deleted.
CREATE TABLE module_versions (
  name        TEXT NOT NULL,
  version     BIGINT NOT NULL,
  sha256      TEXT NOT NULL, -- of the source, whatever its line endings
  fingerprint TEXT NOT NULL, -- of its logic, whatever its layout
  message     TEXT NOT NULL,
  created_at  BIGINT NOT NULL,
  created_by  TEXT NOT NULL,
  source      BLOB NOT NULL,
  PRIMARY KEY (name, version)
);
CREATE INDEX module_versions_by_fingerprint ON module_versions (fingerprint);

-- The modules that each of algorithm_versions requires, directly or not.
CREATE TABLE algorithm_modules (
  name           TEXT NOT NULL,
  version        BIGINT NOT NULL,
  module         TEXT NOT NULL,
  module_version BIGINT NOT NULL,
  PRIMARY KEY (name, version, module)
);
CREATE INDEX algorithm_modules_by_module ON algorithm_modules (module);
