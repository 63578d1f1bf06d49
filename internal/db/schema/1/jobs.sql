-- Background work that has yet to finish.
CREATE TABLE jobs (
  id       TEXT PRIMARY KEY,
  kind     TEXT NOT NULL,
  subject  TEXT NOT NULL,
  state    TEXT NOT NULL,  -- the checkpoint, as JSON
  revision BIGINT NOT NULL, -- counts checkpoints, so that of two workers that took one step only one saves it
  UNIQUE (kind, subject)
);
