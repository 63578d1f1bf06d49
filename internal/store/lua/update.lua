-- Replaces records that nobody has changed since they were read, and indexes and announces those that finish.
-- Gives for each "ok", "changed", or "late" if its deadline has passed and it is not being closed as timed out.
local records, open, deadlines, timed_out, feed = key(), key(), key(), key(), key()
local time = now()

local function update_record()
  local id, revision, record, status = arg(), arg(), arg(), arg()
  local current = redis.call("HGET", records, id)
  if current == record then
    return "ok" -- this script ran before and its reply was lost
  elseif not current or current:sub(1, #revision) ~= revision then
    return "changed"
  end

  local deadline = redis.call("ZSCORE", deadlines, id)
  if deadline and tonumber(deadline) <= time and status ~= "timed_out" then
    return "late"
  end

  redis.call("HSET", records, id, record)
  if deadline and (status == "processed" or status == "timed_out") then
    redis.call("ZREM", deadlines, id)
    redis.call("ZREM", open, id)
    redis.call("XADD", feed, "*", "id", id)
    if status == "timed_out" then
      redis.call("ZADD", timed_out, "0", id)
    end
  end
  return "ok"
end

local outcomes = {}
for i = 1, tonumber(arg()) do
  outcomes[i] = update_record()
end
add_jobs()
return outcomes
