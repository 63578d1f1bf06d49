-- The parts of a company that are indexed in the next two tables: (documents), (names), or the path of a counted field.
-- Both tables are B-trees, which cost more to file than the inverted index and far less to ask.
CREATE TABLE indexed_fields (
  field  TEXT PRIMARY KEY,
  filled BIGINT NOT NULL -- all history has been indexed, and not only what was filed since the field was declared
);

-- The companies that have had a document among their members', or a name with some key.
CREATE TABLE link_keys (
  key        BLOB NOT NULL, -- a hash
  company    BLOB NOT NULL,
  precedence BLOB NOT NULL, -- the greatest among the company's evaluations with the key
  PRIMARY KEY (key, company)
) WITHOUT ROWID;

-- The submissions with each counted value, in order of time.
CREATE TABLE counted_keys (
  key     BLOB NOT NULL, -- a hash of the field and the value
  id      BLOB NOT NULL,
  company BLOB NOT NULL,
  PRIMARY KEY (key, id)
) WITHOUT ROWID;
