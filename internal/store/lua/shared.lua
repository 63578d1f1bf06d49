-- Stands before every script. Scripts take their keys and arguments in order, through these two.
local keys_taken, args_taken = 0, 0

local function key()
  keys_taken = keys_taken + 1
  return KEYS[keys_taken]
end

local function arg()
  args_taken = args_taken + 1
  return ARGV[args_taken]
end

-- Leases and deadlines go by Redis's clock, in milliseconds, so that the clocks of workers need not agree.
local function now()
  local time = redis.call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- The most values to unpack at once. It is even, so that no pair is split.
local unpack_limit = 2000

-- Gives a function that gathers arguments for one command, and runs it when called with none. A call costs more than an argument.
local function gathering(command, target)
  local gathered, count = {}, 0
  return function(first, second)
    if first then
      gathered[count + 1], gathered[count + 2] = first, second
      count = count + (second and 2 or 1)
    end
    if count > (first and unpack_limit or 0) then
      redis.call(command, target, unpack(gathered, 1, count))
      count = 0
    end
  end
end

-- Tells the filer of a finished evaluation, with its size, by which it bounds a batch.
local function announce(feed, id, record)
  redis.call("XADD", feed, "*", "id", id, "size", #record)
end

-- Takes what invocation.jobs wrote, and gives the ids of the jobs that were new.
local function add_jobs()
  local due, count, patience = key(), tonumber(arg()), tonumber(arg())
  local added = {}
  for _ = 1, count do
    local job, id, body = key(), arg(), arg()
    if redis.call("HSETNX", job, "body", body) == 1 then
      redis.call("ZADD", due, now() + patience, id)
      added[#added + 1] = id
    end
  end
  return added
end

