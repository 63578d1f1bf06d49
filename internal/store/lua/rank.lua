-- Edits a leaderboard's ranking and stores its checkpoint. Gives 1, or 0 if someone has written since the caller read,
-- as this script itself has if it ran before and its reply was lost.
local checkpoint, ranks, entries = key(), key(), key()
local revision = redis.call("HGET", checkpoint, "revision") or ""
if arg() ~= revision or revision == "dropped" then
  return 0
end

-- The revision is random, because a count would repeat itself after a failover or a loss of the keys.
redis.call("HSET", checkpoint, "revision", arg(), "checkpoint", arg())

-- Passes on a count of arguments as they stand.
local function call(command, target)
  local count = tonumber(arg())
  local last = args_taken + count
  for first = args_taken + 1, last, unpack_limit do
    redis.call(command, target, unpack(ARGV, first, math.min(first + unpack_limit - 1, last)))
  end
  args_taken = last
end

call("ZREM", ranks)
call("HDEL", entries)
call("HSET", entries)
call("ZADD", ranks)
return 1
