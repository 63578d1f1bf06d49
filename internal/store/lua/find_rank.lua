-- Gives a company's entry, its score and how many stand above it, or nothing.
local ranks, entries = key(), key()
local entry = redis.call("HGET", entries, arg())
local above = entry and redis.call("ZREVRANK", ranks, entry)
if not above then
  return {}
end
return { entry, redis.call("ZSCORE", ranks, entry), tostring(above) }
