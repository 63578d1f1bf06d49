CREATE TABLE notifications (
  recipient  TEXT NOT NULL,
  id         BIGINT NOT NULL, -- counts from 1 in each inbox
  kind       TEXT NOT NULL,
  actor      TEXT NOT NULL,
  at         BIGINT NOT NULL,
  name       TEXT NOT NULL,   -- of the algorithm
  version    BIGINT NOT NULL,
  case_id    BIGINT NOT NULL, -- 0 for none
  comment_id BIGINT NOT NULL, -- 0 for none
  is_read    BIGINT NOT NULL,
  PRIMARY KEY (recipient, id)
);

-- Every page of the console counts these.
CREATE INDEX notifications_unread ON notifications (recipient) WHERE is_read = 0;
