-- No row here names a subject. That of an erasure is in its job's state alone, and goes with the job.
CREATE TABLE erasures (
  id              TEXT PRIMARY KEY, -- sorts by time
  kind            TEXT NOT NULL,
  dry_run         BIGINT NOT NULL,
  status          TEXT NOT NULL,
  error           TEXT NOT NULL,
  created_at      BIGINT NOT NULL,
  created_by      TEXT NOT NULL,
  indexed_at      BIGINT,
  finished_at     BIGINT,
  step            TEXT NOT NULL,
  examined        BIGINT NOT NULL,
  total           BIGINT NOT NULL,
  erased          BIGINT NOT NULL,
  runs_erased     BIGINT NOT NULL,
  held            TEXT NOT NULL,    -- it and the next two are {"count", "evaluation_ids"}
  retained        TEXT NOT NULL,
  doubtful        TEXT NOT NULL,
  mentions        TEXT NOT NULL,
  tests_removed   TEXT NOT NULL,
  files_rewritten BIGINT NOT NULL,
  notes           TEXT NOT NULL
);

-- The evaluations that an erasure under way has yet to judge.
CREATE TABLE erasure_candidates (
  erasure    TEXT NOT NULL,
  evaluation BLOB NOT NULL,
  PRIMARY KEY (erasure, evaluation)
) WITHOUT ROWID;

CREATE TABLE holds (
  id         TEXT PRIMARY KEY, -- sorts by time
  kind       TEXT NOT NULL,
  reason     TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  digests    TEXT NOT NULL,    -- hashes of the subject, one for each way to write its identifier
  lookup     TEXT NOT NULL     -- its terms in the index; [] for a hold of format 1 whose subject is not known
);

-- One row, once an admin has set it.
CREATE TABLE retention (
  days           BIGINT NOT NULL,
  minimum_days   BIGINT NOT NULL,
  erased_through BIGINT,
  erased         BIGINT NOT NULL,
  held           BIGINT NOT NULL,
  notes          TEXT NOT NULL,
  id             BIGINT PRIMARY KEY
);
