-- The requests that are open.
CREATE TABLE review_requests (
  name       TEXT NOT NULL,
  version    BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  reviewers  TEXT NOT NULL, -- who has been told
  note       TEXT NOT NULL,
  PRIMARY KEY (name, version)
);

-- Each person's latest approval of a version.
CREATE TABLE approvals (
  name       TEXT NOT NULL,
  version    BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  sha256     TEXT NOT NULL,
  note       TEXT NOT NULL,
  against    BIGINT NOT NULL, -- the version that was live then, or 0
  backtest   TEXT,            -- as it stood then
  earlier    TEXT NOT NULL,   -- that person's approvals before it
  PRIMARY KEY (name, version, created_by)
);

-- Every time that a version went live.
CREATE TABLE activations (
  name         TEXT NOT NULL,
  release      BIGINT NOT NULL,
  version      BIGINT NOT NULL,
  replaced     BIGINT NOT NULL, -- the version that was live until then, or 0
  activated_at BIGINT NOT NULL,
  activated_by TEXT NOT NULL,
  approved_by  TEXT NOT NULL,
  was_live     BIGINT NOT NULL,
  PRIMARY KEY (name, release)
);

-- The open requests to retire an algorithm. Each lapses when its version stops being live.
CREATE TABLE retirement_requests (
  name       TEXT PRIMARY KEY,
  version    BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  reviewers  TEXT NOT NULL,
  note       TEXT NOT NULL
);
