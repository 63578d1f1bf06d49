-- Stores submissions, each whole or not at all, with their indexes and jobs.
-- Gives for each "ok", "stale" if its release is not the current one, or the receipt left under its idempotency key,
-- and then "joined" if a host took the place of the jobs.
local pin, records, feed, receipts = key(), key(), key(), key()
local add_record = gathering("HSET", records)
local add_time, add_company, add_name = gathering("ZADD", key()), gathering("ZADD", key()), gathering("ZADD", key())
local add_open, add_deadline = gathering("ZADD", key()), gathering("ZADD", key())
local current = redis.call("GET", pin) or "0"
local deadline = string.format("%.0f", now() + tonumber(arg()))

local function store_evaluation()
  local id = arg()
  add_record(id, arg())
  add_time("0", id)
  add_company("0", arg())
  add_name("0", arg())
  if not finishing(id, true, feed) then
    add_open("0", id)
    add_deadline(deadline, id)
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

local function join_host()
  local ids = arg()
  if ids == "" then
    return false
  end
  local host, room = key(), tonumber(arg())
  local body, taken, joined = unpack(redis.call("HMGET", host, "body", "attempts", "joined"))
  joined = joined or ""
  if joined:find(ids, 1, true) then
    return true -- this script ran before and its reply was lost
  end
  return body and not taken and #joined + #ids <= room and redis.call("HSET", host, "joined", joined .. ids)
end

local outcomes = {}
for i = 1, tonumber(arg()) do
  outcomes[i] = accept_submission()
end
for _, add in ipairs({ add_record, add_time, add_company, add_name, add_open, add_deadline }) do
  add()
end
if join_host() then
  outcomes[#outcomes + 1] = "joined"
else
  add_jobs()
end
return outcomes
