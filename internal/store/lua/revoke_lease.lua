-- Takes a job from its holder and numbers its next task. Gives nil if the job has finished.
local job = key()
if redis.call("EXISTS", job) == 0 then
  return false
end
redis.call("HDEL", job, "holder")
return redis.call("HINCRBY", job, "task", 1)
