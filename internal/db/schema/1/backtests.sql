-- Backtests and shadows, each with its report so far.
CREATE TABLE backtests (
  id           TEXT PRIMARY KEY,
  name         TEXT NOT NULL,   -- of a change that is one version; otherwise empty, with version 0
  version      BIGINT NOT NULL,
  number       BIGINT NOT NULL, -- counts those of one name and version
  change       TEXT NOT NULL,   -- JSON
  release      BIGINT NOT NULL, -- the one that was live when it began
  summary      TEXT NOT NULL,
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
  labels       TEXT NOT NULL,   -- JSON
  UNIQUE (name, version, number)
);

-- Every release looks for the shadows that it ends.
CREATE INDEX backtests_following ON backtests (id) WHERE to_time IS NULL AND finished_at IS NULL;

-- The evaluations that a backtest would change, some hundreds to a row: a row for each would cost more than finding it.
CREATE TABLE backtest_changes (
  backtest TEXT NOT NULL,
  reached  BIGINT NOT NULL, -- how many entries this row and those before it hold
  kinds    BIGINT NOT NULL, -- a bit for each kind of change that is among the entries
  entries  BLOB NOT NULL,   -- end to end: an id, two outcomes of a run and two decisions in a byte each, two bytes of kinds
  PRIMARY KEY (backtest, reached)
);
