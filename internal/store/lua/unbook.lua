-- Takes runs off the counts of book.lua, and adds what they cost to its measure.
local ledger = key()
local kind, due, runs = arg() == "1" and "bulk" or "live", now() + tonumber(arg()), tonumber(arg())
local made, calls = arg() == "1", tonumber(arg())
local fields = redis.call("HGETALL", ledger)

-- Runs are booked a moment before they get their deadline, so theirs is the latest count that is not after it.
local function take(kind)
  local counts, left = {}, runs
  for i = 1, #fields, 2 do
    local at = tonumber(fields[i]:match("^" .. kind .. ":(%d+)$"))
    if at and at <= due + 100 then
      counts[#counts + 1] = { field = fields[i], at = at, count = tonumber(fields[i + 1]) }
    end
  end
  table.sort(counts, function(a, b) return a.at > b.at end)
  for _, booked in ipairs(counts) do
    if left < booked.count then
      return redis.call("HINCRBY", ledger, booked.field, 0 - left)
    end
    redis.call("HDEL", ledger, booked.field)
    left = left - booked.count
  end
end

take(kind)
if not made and kind == "live" then
  take("seen")
elseif made and #fields > 0 then
  local before = redis.call("HMGET", ledger, "runs", "calls")
  local all_runs, all_calls = (tonumber(before[1]) or 0) + runs, (tonumber(before[2]) or 0) + calls
  local kept = math.min(1, 200 / all_runs) -- so the measure follows the latest few hundred
  redis.call("HSET", ledger, "runs", all_runs * kept, "calls", all_calls * kept)
  redis.call("PEXPIRE", ledger, math.max(due - now(), 0) + 30 * 86400 * 1000)
end
return 1
