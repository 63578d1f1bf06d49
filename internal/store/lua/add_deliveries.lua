-- Adds evaluations to those that a webhook has yet to deliver. Gives 1, or 0 if it came second.
if not advance() then
  return 0
end
local pending = key()
for _ = 1, tonumber(arg()) do
  redis.call("ZADD", pending, "NX", "0", arg())
end
return 1
