-- Every version of a watch list. None is ever deleted. The current release says which is live.
CREATE TABLE list_versions (
  name         TEXT NOT NULL,
  version      BIGINT NOT NULL,
  entries      BIGINT NOT NULL,
  names        BIGINT NOT NULL,
  identifiers  BIGINT NOT NULL,
  against      BIGINT NOT NULL, -- the version that was live when it was stored, or 0; the next three compare with that
  added        BIGINT NOT NULL,
  changed      BIGINT NOT NULL,
  removed      BIGINT NOT NULL,
  summary      TEXT NOT NULL,   -- what was read, as JSON
  sha256       TEXT NOT NULL,   -- of the entries as JSON, in the order of the file
  url          TEXT NOT NULL,   -- if it was fetched
  created_at   BIGINT NOT NULL,
  created_by   TEXT NOT NULL,
  live_at      BIGINT,          -- when it last went live
  replaced_at  BIGINT,          -- when another then took its place
  confirmed_at BIGINT,          -- when someone last accepted what it loses
  confirmed_by TEXT NOT NULL,
  hold         TEXT,            -- as JSON, while it waits to be confirmed
  PRIMARY KEY (name, version)
);

-- How each version's entries are stored: whole, or as the changes to another version.
CREATE TABLE list_contents (
  name    TEXT NOT NULL,
  version BIGINT NOT NULL,
  base    BIGINT NOT NULL, -- 0 if it is whole
  cost    BIGINT NOT NULL, -- of applying all changes since the last whole version, in entries
  PRIMARY KEY (name, version)
);

-- A version's parts, joined in order, are JSON values in one zstd stream.
CREATE TABLE list_parts (
  name    TEXT NOT NULL,
  version BIGINT NOT NULL,
  part    BIGINT NOT NULL,
  data    BLOB NOT NULL,
  PRIMARY KEY (name, version, part)
);

-- A version that is about to go live, and a process that has yet to load it.
CREATE TABLE list_preparations (
  process  TEXT NOT NULL,
  name     TEXT NOT NULL,
  version  BIGINT NOT NULL,
  asked_at BIGINT NOT NULL,
  PRIMARY KEY (process, name, version)
);

-- The URL that a list follows, and how the last fetch went.
CREATE TABLE list_follows (
  name          TEXT PRIMARY KEY,
  settings      TEXT NOT NULL, -- as the API takes them: they name a secret, and hold none
  followed_at   BIGINT NOT NULL,
  followed_by   TEXT NOT NULL,
  next_at       BIGINT NOT NULL,
  checked_at    BIGINT,
  succeeded_at  BIGINT,
  changed_at    BIGINT,        -- when the file last brought other entries
  failures      BIGINT NOT NULL,
  error         TEXT NOT NULL,
  etag          TEXT NOT NULL, -- it and the next two are of the last file that was taken in
  last_modified TEXT NOT NULL,
  file_sha256   TEXT NOT NULL
);
