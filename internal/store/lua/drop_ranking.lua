-- Removes a leaderboard's keys, and leaves for a day the mark that turns away writes still on their way.
local checkpoint = key()
redis.call("UNLINK", unpack(KEYS))
redis.call("HSET", checkpoint, "revision", "dropped")
redis.call("EXPIRE", checkpoint, 86400)
return 1
