-- A file of companies that was submitted as a whole.
CREATE TABLE batches (
  id         TEXT PRIMARY KEY, -- sorts by time
  name       TEXT NOT NULL,
  policy     TEXT NOT NULL,
  status     TEXT NOT NULL,
  error      TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  ended_at   BIGINT,
  columns    TEXT NOT NULL,
  algorithms TEXT NOT NULL,
  decides    BIGINT NOT NULL,
  total      BIGINT NOT NULL,
  scored     BIGINT NOT NULL,
  incomplete BIGINT NOT NULL,
  decisions  TEXT NOT NULL,
  kept       BIGINT NOT NULL   -- rows that still hold their cells; the batch goes with the last
);

CREATE TABLE batch_rows (
  batch      TEXT NOT NULL,
  number     BIGINT NOT NULL, -- counts from 0
  line       BIGINT NOT NULL,
  bytes      BIGINT NOT NULL, -- of the company, by which pages are bounded
  stage      BIGINT NOT NULL, -- 0 waits, 1 has been submitted, 2 is done
  company    BLOB,            -- until it is done
  cells      TEXT,            -- as the file had them, until the evaluation is erased
  evaluation BLOB,
  PRIMARY KEY (batch, number)
);

CREATE INDEX batch_rows_to_do ON batch_rows (batch, stage, number) WHERE stage = 0 OR stage = 1;
CREATE INDEX batch_rows_by_evaluation ON batch_rows (evaluation) WHERE evaluation IS NOT NULL;
