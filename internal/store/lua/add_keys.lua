-- Gives more keys to evaluations that Redis still holds.
local records, lists = key(), key()
for _ = 1, tonumber(arg()) do
  local id, list = arg(), arg()
  local old, added = redis.call("HGET", lists, id), list:sub(company_size + 1)
  if redis.call("HEXISTS", records, id) == 1 and not (old and old:find(added, 1, true)) then
    list = old and old .. added or list
    redis.call("HSET", lists, id, list)
    each_set("SADD", lists, id, list)
  end
end
return 1
