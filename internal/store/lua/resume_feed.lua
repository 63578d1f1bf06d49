-- Makes a feed that lacks the entry at the database's cursor go on after it. Such a Redis is new or has lost writes,
-- and if its clock is behind, it has numbered new entries as if they were filed. So all before the cursor move after it.
local feed, dropped, cursor = key(), key(), arg()

local function is_before(a, b)
  local a_time, a_sequence = a:match("(%d+)-(%d+)")
  local b_time, b_sequence = b:match("(%d+)-(%d+)")
  return tonumber(a_time) < tonumber(b_time) or a_time == b_time and tonumber(a_sequence) < tonumber(b_sequence)
end

if not is_before(redis.call("GET", dropped) or "0-0", cursor) or redis.call("XRANGE", feed, cursor, cursor)[1] then
  return 0
end
local doubtful = redis.call("XRANGE", feed, "-", cursor)
redis.pcall("XADD", feed, cursor, "id", "") -- which fails if the feed's numbers are past the cursor already
redis.call("XDEL", feed, cursor)
for _, entry in ipairs(doubtful) do
  redis.call("XADD", feed, "*", unpack(entry[2]))
  redis.call("XDEL", feed, entry[1])
end
redis.call("SET", dropped, cursor)
return 1
