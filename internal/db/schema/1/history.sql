-- One row, once the database has met its Redis.
CREATE TABLE deployment (
  id     TEXT PRIMARY KEY,
  paired BIGINT NOT NULL, -- Redis has been given the id
  cursor TEXT NOT NULL    -- how far the feed has been filed
);

-- Every finished evaluation. All columns between the feed's and the record repeat parts of the record.
CREATE TABLE evaluation_records (
  seq            BIGINT PRIMARY KEY, -- the order of filing
  id             BLOB NOT NULL UNIQUE,
  feed_shard     BIGINT NOT NULL,
  feed_time      BIGINT NOT NULL,
  feed_sequence  BIGINT NOT NULL,
  company        BLOB,               -- a hash; it and the next three are NULL once the company is erased
  country        TEXT,
  national_id    TEXT,
  name           TEXT,
  status         TEXT NOT NULL,
  complete       BIGINT NOT NULL,
  trust_score    DOUBLE PRECISION,   -- it and the rest of the summary are NULL if the record is damaged
  positive_score DOUBLE PRECISION,
  negative_score DOUBLE PRECISION,
  release        BIGINT,
  policy         TEXT,
  policy_version BIGINT,             -- it and the decision are NULL if no policy was live
  decision       TEXT,
  cause          TEXT,
  changed        BIGINT,             -- NULL unless monitoring made it
  set_aside      BIGINT NOT NULL,
  created_at     BIGINT NOT NULL,
  finished_at    BIGINT,
  erased_at      BIGINT,
  results        TEXT,               -- {algorithm: the first letter of its result}
  record         BLOB NOT NULL
);
CREATE INDEX evaluation_records_by_feed ON evaluation_records (feed_shard, feed_time, feed_sequence);
CREATE INDEX evaluation_records_changed ON evaluation_records (id) WHERE changed = 1 AND set_aside = 0;

-- Each company's current evaluation under each policy.
-- It is narrow, because its keys come at random and so much of it must stay cached.
CREATE TABLE current_evaluations (
  company     BLOB NOT NULL,
  policy      TEXT NOT NULL,
  precedence  BLOB NOT NULL,
  seq         BIGINT NOT NULL,
  trust_score DOUBLE PRECISION NOT NULL,
  decision    TEXT,
  as_of       BIGINT, -- when the world was last asked about it; NULL for a tombstone
  PRIMARY KEY (company, policy)
) WITHOUT ROWID;
CREATE INDEX current_evaluations_by_score ON current_evaluations (policy, trust_score, seq);

-- What each Idempotency-Key was used for.
CREATE TABLE receipts (
  key         BLOB PRIMARY KEY, -- a hash of the caller and the key
  fingerprint BLOB NOT NULL,    -- a hash of the request's body
  evaluations BLOB NOT NULL     -- ids, end to end
);
