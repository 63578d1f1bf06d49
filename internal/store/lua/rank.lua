-- Changes a leaderboard's rows. Gives 1, or 0 if it came second.
if not advance() then
  return 0
end
local ranks, rows = key(), key()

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
call("HSET", rows)
call("ZADD", ranks)
return 1
