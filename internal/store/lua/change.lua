-- Runs the commands of one change, unless another change came between its reads and now. Gives 1 or 0.
local revision, mark = key(), key()
local expected = arg()
if redis.call("EXISTS", mark) == 1 then
  return 1 -- this script ran before and its reply was lost
elseif (redis.call("GET", revision) or "0") ~= expected then
  return 0
end

redis.call("INCR", revision)
redis.call("SET", mark, "", "EX", 600)
for _ = 1, tonumber(arg()) do
  local command = { arg(), key() }
  for i = 1, tonumber(arg()) do
    command[2 + i] = arg()
  end
  redis.call(unpack(command))
end
add_jobs()
return 1
