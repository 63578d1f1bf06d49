CREATE TABLE evaluation_terms (
  seq   BIGINT NOT NULL,
  terms TSVECTOR NOT NULL
);
CREATE INDEX evaluation_terms_by_seq ON evaluation_terms (seq);
CREATE INDEX evaluation_terms_by_term ON evaluation_terms USING gin (terms);

-- A record is compressed already, and is read with its row.
ALTER TABLE evaluation_records ALTER record SET STORAGE MAIN;
