-- Replaces finished records with what is left of them, and removes their index entries. Gives 1, or 0 if
-- another erasure came first, or a company has a new evaluation that may need the entries.
local last, records, companies, unranking = key(), key(), key(), key()
local expected, token = arg(), arg()
local current = redis.call("GET", last) or ""
if current == token then
  return 1 -- this script ran before and its reply was lost
elseif current ~= expected then
  return 0
end
for _ = 1, tonumber(arg()) do
  if redis.call("ZLEXCOUNT", companies, arg(), arg()) ~= tonumber(arg()) then
    return 0
  end
end

redis.call("SET", last, token)
for _ = 1, tonumber(arg()) do
  local id, record, company = arg(), arg(), arg()
  redis.call("HSET", records, id, record)
  if company ~= "" then
    redis.call("ZREM", companies, company)
    redis.call("SADD", unranking, company)
  end
end
while args_taken < #ARGV do
  redis.call("ZREM", key(), arg())
end
return 1
