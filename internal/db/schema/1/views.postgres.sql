-- docs/database.md promises these views. Every other table may change.
CREATE VIEW evaluations AS
SELECT
  encode(id, 'hex')::uuid AS id,
  seq, country, national_id, name, status, complete = 1 AS complete, trust_score, positive_score, negative_score, release,
  policy, policy_version, decision, cause, changed = 1 AS changed, set_aside = 1 AS set_aside,
  to_timestamp(created_at / 1e6) AS created_at,
  to_timestamp(finished_at / 1e6) AS finished_at,
  to_timestamp(erased_at / 1e6) AS erased_at
FROM evaluation_records;

CREATE VIEW runs AS
SELECT encode(r.id, 'hex')::uuid AS evaluation_id, r.seq,
  run.key AS algorithm_name, (releases.algorithms::json ->> run.key)::integer AS algorithm_version,
  CASE run.value WHEN 'p' THEN 'positive' WHEN 'n' THEN 'negative' WHEN 'i' THEN 'inconclusive'
    WHEN 'f' THEN 'failed' WHEN 't' THEN 'timed_out' END AS result
FROM evaluation_records r LEFT JOIN releases ON releases.number = r.release, json_each_text(r.results::json) run;

CREATE VIEW companies AS
SELECT e.country, e.national_id, e.name, e.id AS evaluation_id, e.seq, e.status, e.complete,
  c.trust_score, e.positive_score, e.negative_score, c.policy,
  coalesce((SELECT d.decision FROM evaluation_records r JOIN decisions d ON d.evaluation = r.id
    WHERE r.seq = c.seq ORDER BY d.seq DESC LIMIT 1), c.decision) AS decision, -- the one in force
  e.created_at, e.finished_at
FROM current_evaluations c JOIN evaluations e ON e.seq = c.seq
WHERE e.national_id IS NOT NULL;
