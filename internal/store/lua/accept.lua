-- Stores submissions, each whole or not at all, with their indexes and jobs.
-- Gives for each "ok", "stale" if its release is not the current one, or the receipt left under its idempotency key.
local pin, records, timeline, companies, names, open, deadlines, feed, receipts =
  key(), key(), key(), key(), key(), key(), key(), key(), key()
local current = redis.call("GET", pin) or "0"
local deadline = now() + tonumber(arg())

local function store_evaluation()
  local id, record, finished, company, name, links = arg(), arg(), arg(), arg(), arg(), tonumber(arg())
  redis.call("HSET", records, id, record)
  redis.call("ZADD", timeline, "0", id)
  redis.call("ZADD", companies, "0", company)
  redis.call("ZADD", names, "0", name)
  for _ = 1, links do
    redis.call("ZADD", key(), "0", arg())
  end
  if finished == "1" then
    redis.call("XADD", feed, "*", "id", id)
  else
    redis.call("ZADD", open, "0", id)
    redis.call("ZADD", deadlines, deadline, id)
  end
end

local function accept_submission()
  local release, idempotency_key, receipt, count = arg(), arg(), arg(), tonumber(arg())
  local last_key, last_arg = tonumber(arg()), tonumber(arg())
  local first_id = ARGV[args_taken + 1]

  -- Present already if this script ran before and its reply was lost.
  local outcome = redis.call("HEXISTS", records, first_id) == 1 and "ok"
    or idempotency_key ~= "" and redis.call("HGET", receipts, idempotency_key)
    or release ~= current and "stale"
  if outcome then
    keys_taken, args_taken = last_key, last_arg
    return outcome
  end

  for _ = 1, count do
    store_evaluation()
  end
  if idempotency_key ~= "" then
    redis.call("HSET", receipts, idempotency_key, receipt)
  end
  return "ok"
end

local outcomes = {}
for i = 1, tonumber(arg()) do
  outcomes[i] = accept_submission()
end
add_jobs()
return outcomes
