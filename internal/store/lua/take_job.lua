-- Leases a job that nobody holds. Gives its body, its attempts and the evaluations that joined it, or nothing.
local due, job = key(), key()
local id, holder, length = arg(), arg(), tonumber(arg())

local body, current, joined = unpack(redis.call("HMGET", job, "body", "holder", "joined"))
if not body or (current and current ~= holder) then
  return {}
end
local attempts = redis.call("HINCRBY", job, "attempts", current and 0 or 1)
redis.call("HSET", job, "holder", holder)
redis.call("ZADD", due, now() + length, id)
return { body, tostring(attempts), joined or "" }
