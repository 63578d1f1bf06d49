-- Backtests and shadows, each with its report so far.
CREATE TABLE backtests (
  id           TEXT PRIMARY KEY,
  name         TEXT NOT NULL,
  version      BIGINT NOT NULL,
  number       BIGINT NOT NULL, -- counts those of one version
  shadow       BIGINT NOT NULL,
  status       TEXT NOT NULL,
  error        TEXT NOT NULL,
  from_time    BIGINT,
  to_time      BIGINT,          -- NULL for a shadow that nobody has stopped
  where_source BLOB NOT NULL,
  created_at   BIGINT NOT NULL,
  created_by   TEXT NOT NULL,
  finished_at  BIGINT,
  total        BIGINT NOT NULL,
  skipped      TEXT NOT NULL,   -- JSON
  report       TEXT NOT NULL,   -- JSON
  UNIQUE (name, version, number)
);

-- The evaluations that a backtest would change, some hundreds to a row: a row for each would cost more than finding it.
CREATE TABLE backtest_changes (
  backtest TEXT NOT NULL,
  reached  BIGINT NOT NULL, -- how many entries this row and those before it hold
  kinds    BIGINT NOT NULL, -- a bit for each kind of change that is among the entries
  entries  BLOB NOT NULL,   -- end to end: an id, and a byte each for the outcomes before and after and for the kinds
  PRIMARY KEY (backtest, reached)
);
