-- Removes a job and adds its successors.
local due, job = key(), key()
redis.call("ZREM", due, arg())
if redis.call("DEL", job) == 1 then
  add_jobs()
end
return 1
