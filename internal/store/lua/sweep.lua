-- Gives the jobs that are due, which it keeps from other sweepers for a while, and the evaluations past their deadline.
local due, deadlines = key(), key()
local patience, limit = tonumber(arg()), arg()
local time = now()

local jobs = redis.call("ZRANGEBYSCORE", due, "-inf", time, "LIMIT", 0, limit)
for _, id in ipairs(jobs) do
  redis.call("ZADD", due, time + patience, id)
end
return { jobs, redis.call("ZRANGEBYSCORE", deadlines, "-inf", time, "LIMIT", 0, limit) }
