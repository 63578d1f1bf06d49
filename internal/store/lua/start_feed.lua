-- Makes an empty feed whose entries will all come after the given one, unless the shard has a feed.
local feed, dropped, last = key(), key(), arg()
if redis.call("EXISTS", feed) == 0 then
  redis.call("XADD", feed, "MAXLEN", 0, last, "id", "")
  redis.call("SET", dropped, last)
end
return 1
