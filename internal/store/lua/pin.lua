-- Pins a shard to a release, unless it has a later one.
local pin, release = key(), arg()
if tonumber(release) > tonumber(redis.call("GET", pin) or "0") then
  redis.call("SET", pin, release)
end
return 1
