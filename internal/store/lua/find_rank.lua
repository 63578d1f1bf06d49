-- Gives a company's row, its score and how many stand above it, or nothing.
local ranks, rows = key(), key()
local row = redis.call("HGET", rows, arg())
local above = row and redis.call("ZREVRANK", ranks, row)
if not above then
  return {}
end
return { row, redis.call("ZSCORE", ranks, row), tostring(above) }
