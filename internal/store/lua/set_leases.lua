-- Sets when leases lapse, for those holders that still have theirs. Gives 1 or 0 for each.
local due = key()
local lapses, giving_up = now() + tonumber(arg()), arg() == "1"

local held = {}
for i = 1, tonumber(arg()) do
  local job, id, holder = key(), arg(), arg()
  held[i] = 0
  if redis.call("HGET", job, "holder") == holder then
    held[i] = 1
    redis.call("ZADD", due, lapses, id)
    if giving_up then
      redis.call("HSET", job, "holder", "returned")
      redis.call("HINCRBY", job, "attempts", -1)
    end
  end
end
return held
