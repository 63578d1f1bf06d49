-- Stores the format.
redis.call("SET", key(), arg())
return 1
