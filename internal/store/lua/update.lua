-- Replaces records that nobody has changed since they were read, and indexes and announces those that finish.
-- Gives for each "ok", "changed", or "late" if its deadline has passed and it is not being closed as timed out.
local records, open, deadlines, timed_out, feed = key(), key(), key(), key(), key()
local replace, unlist, disarm = gathering("HSET", records), gathering("ZREM", open), gathering("ZREM", deadlines)
local time = now()
local any_late = redis.call("ZRANGEBYSCORE", deadlines, "-inf", time, "LIMIT", 0, 1)[1]
local replaced = {}

local function outcome_of(id, header, record, status)
  local current = replaced[id] or redis.call("HGET", records, id)
  if current == record then
    return "ok" -- this script ran before and its reply was lost
  elseif not current or current:sub(1, #header) ~= header then
    return "changed"
  elseif any_late and status ~= "timed_out" and tonumber(redis.call("ZSCORE", deadlines, id) or time + 1) <= time then
    return "late"
  end
end

local function update_record()
  local id, header, record, status = arg(), arg(), arg(), arg()
  local outcome = outcome_of(id, header, record, status)
  if not outcome then
    replaced[id] = record
    replace(id, record)
  end
  if finishing(id, not outcome, feed) then
    unlist(id)
    disarm(id)
    if status == "timed_out" then
      redis.call("ZADD", timed_out, "0", id)
    end
  end
  return outcome or "ok"
end

local outcomes = {}
for i = 1, tonumber(arg()) do
  outcomes[i] = update_record()
end
replace()
unlist()
disarm()
add_jobs()
return outcomes
