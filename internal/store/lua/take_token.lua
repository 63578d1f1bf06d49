-- A token bucket kept as the one time at which it will be full again.
-- Gives 0 if a token was taken, or else the milliseconds until one is free.
local bucket = key()
local interval, burst = 1000 / tonumber(arg()), tonumber(arg())
local time = now()

local full = math.max(tonumber(redis.call("GET", bucket) or "0"), time) + interval
local wait = full - burst * interval - time
if wait > 0.001 then
  return math.ceil(wait)
end
redis.call("SET", bucket, string.format("%.4f", full), "PX", math.ceil(full - time))
return 0
