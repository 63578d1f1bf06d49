-- Puts back into a bucket the token that take_token.lua took.
local bucket, interval = key(), 1000 / tonumber(arg())
local full = redis.call("GET", bucket)
if full then
  redis.call("SET", bucket, string.format("%.4f", tonumber(full) - interval), "KEEPTTL")
end
return 0
