-- Pins a shard to a release, unless someone has pinned it to a later one since the caller looked.
local pin, release, seen = key(), arg(), arg()
local current = redis.call("GET", pin) or "0"
if current == seen or tonumber(release) > tonumber(current) then
  redis.call("SET", pin, release)
end
return 1
