-- Gives Redis the id of its deployment, unless it has one.
redis.call("SET", key(), arg(), "NX")
return 1
