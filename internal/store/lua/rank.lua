-- Offers evaluations to a leaderboard. The outcome does not depend on their order. Gives 1, or 0 if it came second.
if not advance() then
  return 0
end
local ranks, rows = key(), key()
local keep_best = arg() == "best"

-- Rows end with their evaluation's ID. Lua's own < goes by the locale, and not by bytes.
local function is_newer(row, other)
  for i = -16, -1 do
    local mine, theirs = row:byte(i), other:byte(i)
    if mine ~= theirs then
      return mine > theirs
    end
  end
  return false
end

local function displaces(row, score, held)
  if keep_best then
    local lead = tonumber(score) - tonumber(redis.call("ZSCORE", ranks, held))
    if lead ~= 0 then
      return lead > 0
    end
  end
  return is_newer(row, held)
end

for _ = 1, tonumber(arg()) do
  local company, row, score = arg(), arg(), arg()
  local held = redis.call("HGET", rows, company)
  if not held or displaces(row, score, held) then
    if held then
      redis.call("ZREM", ranks, held)
    end
    redis.call("HSET", rows, company, row)
    if score ~= "" then
      redis.call("ZADD", ranks, score, row)
    end
  end
end
return 1
