-- Stores submissions, each whole or not at all, with their indexes and jobs.
-- Gives for each "ok", "stale" if its release is not the current one, or the receipt left under its idempotency key,
-- and then "joined" if a host took the place of the jobs.
local pin, records, feed, lists = key(), key(), key(), key()
local add_record, add_list = gathering("HSET", records), gathering("HSET", lists)
local add_open, add_company, add_deadline = gathering("ZADD", key()), gathering("ZADD", key()), gathering("ZADD", key())
local current = redis.call("GET", pin) or "0"
local deadline = string.format("%.0f", now() + tonumber(arg()))
local linger = arg()

local function store_evaluation()
  local id, record, open, list = arg(), arg(), arg(), arg()
  add_record(id, record)
  if list ~= "" then
    add_list(id, list)
    each_set("SADD", lists, id, list)
  end
  if open == "" then
    announce(feed, id, record)
  else
    add_open("0", id)
    add_company("0", open)
    add_deadline(deadline, id)
  end
end

local function accept_submission()
  local mark, release, receipt, count = key(), arg(), arg(), tonumber(arg())
  local found = redis.call("GET", mark)
  -- Its own mark is there if this script ran before and its reply was lost.
  local outcome = found == receipt and "ok" or found or release ~= current and "stale"
  if outcome then
    args_taken = args_taken + 4 * count
    return outcome
  end
  for _ = 1, count do
    store_evaluation()
  end
  if receipt == "" then
    redis.call("SET", mark, "", "PX", linger)
  else
    redis.call("SET", mark, receipt)
    redis.call("XADD", feed, "*", "key", mark, "receipt", receipt)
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
for _, add in ipairs({ add_record, add_list, add_open, add_company, add_deadline }) do
  add()
end
add_jobs() -- those on standby
if join_host() then
  outcomes[#outcomes + 1] = "joined"
else
  add_jobs()
end
return outcomes
