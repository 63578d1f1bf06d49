-- How each company turned out, beside the evaluation that stood under each policy before that was known.
CREATE TABLE labels (
  company    BLOB NOT NULL, -- a hash
  policy     TEXT NOT NULL,
  evaluation BLOB NOT NULL UNIQUE,
  label      TEXT NOT NULL, -- it and the rest are the same in all of a company's rows
  date       BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  created_by TEXT NOT NULL,
  PRIMARY KEY (company, policy)
);
