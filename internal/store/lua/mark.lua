-- Sets a mark that lapses, unless it is set for longer.
local mark, ttl = key(), arg()
if redis.call("PTTL", mark) < tonumber(ttl) then
  redis.call("SET", mark, "", "PX", ttl)
end
return 1
