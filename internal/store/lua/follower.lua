-- Stands before every script of a leaderboard or a webhook, and ends it if that has been dropped.
local progress = key()
local revision = redis.call("HGET", progress, "revision") or ""
if revision == "dropped" then
  return 0
end

-- Takes what advancing wrote. Gives false if someone has written since the caller read, as this script itself
-- has if it ran before and its reply was lost.
local function advance()
  if arg() ~= revision then
    return false
  end
  redis.call("HINCRBY", progress, "revision", 1)
  redis.call("HSET", progress, "cursor", arg(), "ready", arg(), "errors", arg(), "last_error", arg())
  return true
end

