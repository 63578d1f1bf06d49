CREATE VIRTUAL TABLE evaluation_terms USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
-- Merging eight segments at a time, and not four, rewrites each entry a third less often.
INSERT INTO evaluation_terms (evaluation_terms, rank) VALUES ('automerge', 8);
