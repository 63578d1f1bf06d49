-- Stores a session or a sign-in link for so many milliseconds.
local pass, text, life = key(), arg(), arg()
redis.call("SET", pass, text, "PX", life)
return 1
