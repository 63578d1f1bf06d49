-- Gives the processes whose heartbeat has not lapsed.
local processes, heartbeats = key(), key()
local alive = {}
for i, id in ipairs(redis.call("ZRANGEBYSCORE", heartbeats, now(), "+inf")) do
  alive[i] = redis.call("HGET", processes, id) or nil
end
return alive
