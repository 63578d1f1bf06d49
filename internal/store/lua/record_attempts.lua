-- Logs attempts at delivery, and ends each delivery or sets the time of its retry.
local pending, failures, abandoned, attempts = key(), key(), key(), key()
local log_size = tonumber(arg())

for _ = 1, tonumber(arg()) do
  local id, entry, outcome, retry_at, failed = arg(), arg(), arg(), arg(), arg()
  redis.call("ZADD", attempts, "0", entry)
  if outcome == "retrying" then
    redis.call("ZADD", pending, "XX", retry_at, id)
    redis.call("HSET", failures, id, failed)
  else
    redis.call("ZREM", pending, id)
    redis.call("HDEL", failures, id)
  end
  if outcome == "abandoned" then
    redis.call("ZADD", abandoned, "0", id)
  end
end
redis.call("ZREMRANGEBYRANK", attempts, 0, -log_size - 1)
return 1
