-- Removes what the database has from the feed's start, up to an entry. Gives how many entries it took.
local feed, records, dropped, lists = key(), key(), key(), key()
local last, limit, linger = arg(), arg(), arg()
if not redis.call("XRANGE", feed, last, last)[1] then
  return 0 -- it has been dropped already, or lost: see resume_feed.lua
end
local entries = redis.call("XRANGE", feed, "-", last, "COUNT", limit)
local remove, remove_list = gathering("HDEL", records), gathering("HDEL", lists)
local any_keyed = redis.call("EXISTS", lists) == 1
for _, entry in ipairs(entries) do
  local fields = entry[2]
  if fields[1] == "id" then
    remove(fields[2])
    local list = any_keyed and redis.call("HGET", lists, fields[2])
    if list then
      each_set("SREM", lists, fields[2], list)
      remove_list(fields[2])
    end
  else
    redis.call("PEXPIRE", fields[2], linger) -- a receipt, whose key has this shard's hash tag
  end
end
remove()
remove_list()
redis.call("XTRIM", feed, "MAXLEN", redis.call("XLEN", feed) - #entries)
redis.call("SET", dropped, entries[#entries][1])
return #entries
