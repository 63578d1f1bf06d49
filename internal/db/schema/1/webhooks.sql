-- What may be shown of each webhook. How far it has read the feed is the state of its job.
CREATE TABLE webhooks (
  name         TEXT PRIMARY KEY,
  id           TEXT NOT NULL UNIQUE,
  url          TEXT NOT NULL, -- without its user, password and query
  where_source BLOB NOT NULL,
  events       TEXT NOT NULL, -- their types, as JSON
  created_at   BIGINT NOT NULL,
  created_by   TEXT NOT NULL
);

-- Its credentials.
CREATE TABLE webhook_receivers (
  webhook      TEXT PRIMARY KEY,
  url          TEXT NOT NULL,
  secret       TEXT NOT NULL,
  disabled_at  BIGINT, -- by a 410
  paused_until BIGINT  -- by Retry-After
);

-- The events that a receiver has yet to accept. For a decision, the column evaluation has the decision's own id.
CREATE TABLE webhook_deliveries (
  webhook       TEXT NOT NULL,
  evaluation    BLOB NOT NULL,
  due           BIGINT,          -- the time of the retry; 0 if untried, and NULL if abandoned
  failures      BIGINT NOT NULL,
  failing_since BIGINT,
  redeliveries  BIGINT NOT NULL, -- an attempt that began before the last one must not end the delivery
  PRIMARY KEY (webhook, evaluation)
) WITHOUT ROWID;
CREATE INDEX webhook_deliveries_by_due ON webhook_deliveries (webhook, due, evaluation);

-- The latest attempts of each webhook.
CREATE TABLE webhook_attempts (
  webhook     TEXT NOT NULL,
  seq         BIGINT NOT NULL, -- the order of logging
  evaluation  BLOB NOT NULL,
  number      BIGINT NOT NULL,
  at          BIGINT NOT NULL,
  duration_ms DOUBLE PRECISION NOT NULL,
  outcome     TEXT NOT NULL,
  status      BIGINT NOT NULL,
  error       TEXT NOT NULL,
  retry_at    BIGINT,
  PRIMARY KEY (webhook, seq)
) WITHOUT ROWID;
