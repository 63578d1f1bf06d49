-- Marks a process as alive, forgets those that are not, and adds its counts unless they were added before.
local processes, heartbeats, reported, hour = key(), key(), key(), key()
local id, process, life, number = arg(), arg(), tonumber(arg()), tonumber(arg())
local seconds_kept, backlog_field, backlog = arg(), arg(), tonumber(arg())
local time = now()

redis.call("HSET", processes, id, process)
redis.call("ZADD", heartbeats, time + life, id)
for _, dead in ipairs(redis.call("ZRANGEBYSCORE", heartbeats, "-inf", time)) do
  redis.call("HDEL", processes, dead)
  redis.call("ZREM", heartbeats, dead)
end

if backlog > tonumber(redis.call("HGET", hour, backlog_field) or "0") then
  redis.call("HSET", hour, backlog_field, backlog)
end
if args_taken < #ARGV and number > tonumber(redis.call("GET", reported) or "0") then
  redis.call("SET", reported, number, "EX", seconds_kept)
  while args_taken < #ARGV do
    redis.call("HINCRBY", key(), arg(), arg())
  end
end
if redis.call("TTL", hour) == -1 then
  redis.call("EXPIRE", hour, seconds_kept)
end
return 1
