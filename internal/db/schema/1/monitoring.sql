-- No row here names a company: it is a hash, or the id of an evaluation.

-- Each pass through the book.
CREATE TABLE passes (
  id          BIGINT PRIMARY KEY,
  kind        TEXT NOT NULL,
  list        TEXT NOT NULL,   -- it and the version are empty unless a list went live
  version     BIGINT NOT NULL,
  release     BIGINT NOT NULL,
  status      TEXT NOT NULL,
  error       TEXT NOT NULL,
  created_at  BIGINT NOT NULL,
  created_by  TEXT NOT NULL,
  finished_at BIGINT,
  report      TEXT NOT NULL,
  checkpoint  TEXT NOT NULL
);
CREATE INDEX passes_by_list ON passes (list, version, id);
CREATE INDEX passes_unfinished ON passes (id) WHERE finished_at IS NULL;

-- Whom a pass affected, or could not check. There is no row for anyone else.
CREATE TABLE pass_findings (
  pass       BIGINT NOT NULL,
  outcome    TEXT NOT NULL,
  evaluation BLOB NOT NULL, -- the one that was current
  sequel     BLOB NOT NULL, -- the new one; zeros if there is none
  decision   TEXT NOT NULL, -- the new one
  PRIMARY KEY (pass, outcome, evaluation)
) WITHOUT ROWID;

-- The companies that a pass puts off until an evaluation has finished.
CREATE TABLE pass_waits (
  pass       BIGINT NOT NULL,
  company    BLOB NOT NULL,
  evaluation BLOB NOT NULL, -- zeros if there is none to wait for
  PRIMARY KEY (pass, company, evaluation)
) WITHOUT ROWID;

-- The re-checks and retries that are owed.
CREATE TABLE rechecks (
  company  BLOB NOT NULL,
  policy   TEXT NOT NULL,
  reason   TEXT NOT NULL,
  asker    BLOB NOT NULL,   -- the evaluation whose answers are to be replaced
  pass     BIGINT NOT NULL, -- the pass that waits for the first attempt, or 0
  actor    TEXT NOT NULL,
  due      BIGINT,          -- NULL while an attempt is under way
  attempts BIGINT NOT NULL,
  attempt  BLOB NOT NULL,   -- the last one's evaluation
  PRIMARY KEY (company, policy)
) WITHOUT ROWID;
CREATE INDEX rechecks_by_due ON rechecks (due);

-- Each time that a company has been out of the book.
CREATE TABLE absences (
  company         BLOB NOT NULL,
  taken_out_at    BIGINT NOT NULL,
  taken_out_by    TEXT NOT NULL,
  reason          TEXT NOT NULL,
  put_back_at     BIGINT,
  put_back_by     TEXT NOT NULL,
  put_back_reason TEXT NOT NULL,
  PRIMARY KEY (company, taken_out_at)
) WITHOUT ROWID;
