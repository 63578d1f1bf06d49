-- Removes a follower's keys, and leaves for a day the mark that turns away writes still on their way.
redis.call("UNLINK", unpack(KEYS))
redis.call("HSET", progress, "revision", "dropped")
redis.call("EXPIRE", progress, 86400)
return 1
