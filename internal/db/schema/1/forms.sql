-- The console's forms that have changed something within the last day.
CREATE TABLE sent_forms (
  digest  BLOB PRIMARY KEY, -- of who sent what
  sent_at BIGINT NOT NULL,
  led_to  TEXT NOT NULL     -- the page that followed, if that is known
);

CREATE INDEX sent_forms_by_time ON sent_forms (sent_at);
