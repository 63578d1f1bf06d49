-- Stores a session or a sign-in link for so many milliseconds.
local token, text, life = key(), arg(), arg()
redis.call("SET", token, text, "PX", life)
return 1
