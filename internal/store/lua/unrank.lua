-- Removes a company from a leaderboard, if what it holds comes from one of the given evaluations.
-- The new revision turns away any batch that was read before they were erased.
local ranks, rows, company = key(), key(), arg()
redis.call("HINCRBY", progress, "revision", 1)

local held = redis.call("HGET", rows, company)
for _ = 1, held and tonumber(arg()) or 0 do
  if arg() == held:sub(-16) then
    redis.call("ZREM", ranks, held)
    redis.call("HDEL", rows, company)
  end
end
return 1
