-- Ends a session or a sign-in link. Gives 1 to the one caller who ended it.
return redis.call("DEL", key())
