-- These tables hold ids, hashes and what analysts wrote. Names come from the evaluations, and go when those are erased.

CREATE TABLE cases (
  id              BIGINT PRIMARY KEY, -- in the order of opening
  company         BLOB,               -- a hash; NULL once the company has been erased
  policy          TEXT NOT NULL,
  status          TEXT NOT NULL,
  cause           TEXT NOT NULL,
  opened_at       BIGINT NOT NULL,
  evaluation      BLOB NOT NULL,      -- the newest, which the next five columns describe
  precedence      BLOB NOT NULL,
  country         TEXT NOT NULL,
  trust_score     DOUBLE PRECISION NOT NULL,
  policy_decision TEXT NOT NULL,
  flagged_by      TEXT NOT NULL,      -- the algorithms that were negative or failed, as JSON
  last_event      BIGINT NOT NULL,
  holder          TEXT NOT NULL,      -- who has taken it
  held_until      BIGINT,
  proposed_by     TEXT NOT NULL,      -- whose resolution awaits a second person
  decision        TEXT NOT NULL,      -- that closed it
  resolved_by     TEXT NOT NULL,
  resolved_at     BIGINT
);
CREATE UNIQUE INDEX cases_one_open ON cases (company, policy) WHERE status = 'open';
CREATE INDEX cases_by_company ON cases (company, id);
CREATE INDEX cases_by_age ON cases (status, id);
CREATE INDEX cases_held ON cases (status, holder, id) WHERE holder <> '';
CREATE INDEX cases_proposed ON cases (status, id) WHERE proposed_by <> '';
-- With the columns of most filters, so that one which few cases pass does not read the table at random.
CREATE INDEX cases_by_score ON cases (status, trust_score, id, country, cause, policy, proposed_by);

CREATE TABLE case_events (
  case_id    BIGINT NOT NULL,
  number     BIGINT NOT NULL,
  kind       TEXT NOT NULL,
  at         BIGINT NOT NULL,
  actor      TEXT NOT NULL,
  evaluation BLOB NOT NULL, -- the case's newest at the time
  decision   TEXT NOT NULL,
  reason     TEXT NOT NULL,
  matches    TEXT NOT NULL, -- the ids of those cleared or withdrawn, as JSON
  PRIMARY KEY (case_id, number)
);
CREATE INDEX case_events_by_evaluation ON case_events (evaluation);

-- An analyst's last decision on a company, with what they saw, for as long as it has a say.
CREATE TABLE standing_decisions (
  company    BLOB NOT NULL,
  policy     TEXT NOT NULL,
  case_id    BIGINT NOT NULL,
  decision   TEXT NOT NULL,
  decided_by TEXT NOT NULL,
  seen       TEXT NOT NULL, -- results and hashes, as JSON
  precedence BLOB NOT NULL, -- of the last evaluation that was set against it
  PRIMARY KEY (company, policy)
);
CREATE INDEX standing_declines ON standing_decisions (company) WHERE decision = 'decline';

-- One row: how far the feed has been turned into cases.
CREATE TABLE case_feed (
  cursor TEXT PRIMARY KEY
);

-- The decisions in force in which an analyst had a part. The last row of a company's current evaluation is in force,
-- and without one the evaluation's own decision is.
CREATE TABLE decisions (
  seq        BIGINT PRIMARY KEY, -- the time in microseconds, made to rise
  id         BLOB NOT NULL UNIQUE,
  evaluation BLOB NOT NULL,
  case_id    BIGINT NOT NULL,
  decision   TEXT NOT NULL,
  decided_by TEXT NOT NULL,
  at         BIGINT NOT NULL,
  carried    BIGINT NOT NULL -- the evaluation brought it about, and no person did
);
CREATE INDEX decisions_by_evaluation ON decisions (evaluation, seq);

-- The matches that analysts have found to be false. One that is withdrawn and cleared again has two rows.
CREATE TABLE clearings (
  company      BLOB NOT NULL,
  match_id     TEXT NOT NULL,  -- a hash of the company, the entry and the subject
  cleared_at   BIGINT NOT NULL,
  cleared_by   TEXT NOT NULL,
  case_id      BIGINT NOT NULL,
  evaluation   BLOB NOT NULL,  -- which holds the match
  withdrawn_at BIGINT,
  withdrawn_by TEXT NOT NULL,
  PRIMARY KEY (company, match_id, cleared_at)
);
CREATE INDEX clearings_by_match ON clearings (match_id);
CREATE INDEX clearings_by_evaluation ON clearings (evaluation);
