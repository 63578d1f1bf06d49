-- Makes deliveries pending as if they had never been tried.
local pending, failures, abandoned = key(), key(), key()
for _ = 1, tonumber(arg()) do
  local id = arg()
  redis.call("ZADD", pending, "0", id)
  redis.call("HDEL", failures, id)
  redis.call("ZREM", abandoned, id)
end
return 1
