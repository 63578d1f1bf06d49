-- What each leaderboard ranks. Its rows are in Redis, and can be made again from the evaluations and the verdicts below.
CREATE TABLE leaderboards (
  id         TEXT PRIMARY KEY, -- random, so that one that takes the name of a deleted one inherits nothing
  name       TEXT NOT NULL UNIQUE,
  policy     TEXT NOT NULL,
  size       BIGINT NOT NULL,
  only_where BLOB NOT NULL,
  rank_by    BLOB NOT NULL,
  sort_order TEXT NOT NULL,
  keep       TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL
);

-- Boards that are gone, until their rows in Redis are too.
CREATE TABLE deleted_leaderboards (
  id TEXT PRIMARY KEY
);

-- Companies that an erasure has touched, until the board has ranked them again.
CREATE TABLE leaderboard_reranks (
  board     TEXT NOT NULL,
  id        BLOB NOT NULL,
  companies TEXT NOT NULL, -- a list of hashes
  PRIMARY KEY (board, id)
);

-- What a board made of a snapshot that a member's erasure has since removed.
CREATE TABLE leaderboard_verdicts (
  evaluation BLOB NOT NULL,
  board      TEXT NOT NULL,
  matches    BIGINT NOT NULL,
  score      DOUBLE PRECISION NOT NULL,
  PRIMARY KEY (evaluation, board)
);
