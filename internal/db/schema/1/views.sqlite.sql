-- docs/database.md promises these views. Every other table may change.
CREATE VIEW evaluations AS
SELECT
  lower(printf('%s-%s-%s-%s-%s', hex(substr(id, 1, 4)), hex(substr(id, 5, 2)), hex(substr(id, 7, 2)),
    hex(substr(id, 9, 2)), hex(substr(id, 11)))) AS id,
  seq, country, national_id, name, status, complete, trust_score, positive_score, negative_score, release,
  policy, policy_version, decision, cause, changed, set_aside,
  strftime('%Y-%m-%d %H:%M:%f', created_at / 1e6, 'unixepoch') AS created_at,
  strftime('%Y-%m-%d %H:%M:%f', finished_at / 1e6, 'unixepoch') AS finished_at,
  strftime('%Y-%m-%d %H:%M:%f', erased_at / 1e6, 'unixepoch') AS erased_at
FROM evaluation_records;

CREATE VIEW runs AS
SELECT e.id AS evaluation_id, e.seq,
  run.key AS algorithm_name,
  (SELECT live.value FROM releases, json_each(releases.algorithms) live
    WHERE releases.number = r.release AND live.key = run.key) AS algorithm_version,
  CASE run.value WHEN 'p' THEN 'positive' WHEN 'n' THEN 'negative' WHEN 'i' THEN 'inconclusive'
    WHEN 'f' THEN 'failed' WHEN 't' THEN 'timed_out' END AS result
FROM evaluations e JOIN evaluation_records r ON r.seq = e.seq, json_each(r.results) run;

CREATE VIEW companies AS
SELECT e.country, e.national_id, e.name, e.id AS evaluation_id, e.seq, e.status, e.complete,
  c.trust_score, e.positive_score, e.negative_score, c.policy,
  coalesce((SELECT d.decision FROM evaluation_records r JOIN decisions d ON d.evaluation = r.id
    WHERE r.seq = c.seq ORDER BY d.seq DESC LIMIT 1), c.decision) AS decision, -- the one in force
  e.created_at, e.finished_at
FROM current_evaluations c JOIN evaluations e ON e.seq = c.seq
WHERE e.national_id IS NOT NULL;
