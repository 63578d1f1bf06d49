CREATE TABLE comments (
  id         BIGINT PRIMARY KEY,
  name       TEXT NOT NULL,   -- of the algorithm
  version    BIGINT NOT NULL,
  case_id    BIGINT NOT NULL, -- 0 for a comment on a version; one on a case has no name or version
  parent     BIGINT NOT NULL, -- 0 for a comment on the version itself
  line       BIGINT NOT NULL, -- 0 for none
  created_by TEXT NOT NULL,
  body       BLOB NOT NULL,
  created_at BIGINT NOT NULL,
  edited_at  BIGINT
);
CREATE INDEX comments_by_parent ON comments (parent, name, version, case_id, id);
CREATE INDEX comments_by_case ON comments (case_id) WHERE case_id > 0;

-- One row: the last id given. The audit log names deleted comments by theirs, so none is given twice.
CREATE TABLE comment_counter (
  last_id BIGINT PRIMARY KEY
);
INSERT INTO comment_counter VALUES (0);

CREATE TABLE comment_votes (
  comment_id BIGINT NOT NULL,
  voter      TEXT NOT NULL,
  vote       BIGINT NOT NULL, -- 1 or -1
  PRIMARY KEY (comment_id, voter)
);

-- What each idempotency key was used for. A receipt outlives its comment, so that a late retry does not post it again.
CREATE TABLE comment_receipts (
  id          TEXT PRIMARY KEY, -- a hash of the author and the key
  comment_id  BIGINT NOT NULL,
  fingerprint TEXT NOT NULL
);
