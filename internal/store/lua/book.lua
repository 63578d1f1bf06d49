-- Books runs at sources if each has room for them. Gives 1 or 0, and then for each source the runs that are free,
-- the most that ever are, and the runs a second.
-- A source's hash counts runs by kind and deadline, in sixtieths of the timeout: "live:TIME" and "bulk:TIME" have yet
-- to end, and "seen:TIME" is all live ones. "runs" and "calls" measure what a run costs.
local urgency, timeout, sources = arg(), tonumber(arg()), tonumber(arg())
local time = now()
local width = math.ceil(timeout / 60)
local slot = string.format("%.0f", math.floor((time + timeout) / width) * width)

-- The part of a source's time that may be booked. The rest is for retries, and for live runs that are still to come.
local share = ({ live = 0.95, bulk = 0.8, fed = 0.15 })[urgency]

local function read(ledger)
  local sums, bulk = { live = 0, bulk = 0, seen = 0, runs = 0, calls = 0 }, {}
  local fields = redis.call("HGETALL", ledger)
  for i = 1, #fields, 2 do
    local kind, due = fields[i]:match("^(%a+):?(%d*)$")
    local count = tonumber(fields[i + 1])
    due = tonumber(due)
    if due and due + width <= time then
      redis.call("HDEL", ledger, fields[i])
    else
      sums[kind] = sums[kind] + count
      if kind == "bulk" then
        bulk[#bulk + 1] = { due = due, count = count }
      end
    end
  end
  table.sort(bulk, function(a, b) return a.due < b.due end)
  return sums, bulk
end

local function room_at(ledger)
  local guess, per_second, ready, paused = tonumber(arg()), tonumber(arg()), tonumber(arg()), tonumber(arg())
  local sums, bulk = read(ledger)
  local cost = math.max((sums.calls + 2 * guess) / (sums.runs + 2), 0.001)
  local function runs_within(length)
    return length <= paused and 0 or (ready + share * (length - paused) / 1000 * per_second) / cost
  end

  local free = runs_within(timeout)
  if urgency == "live" then
    -- Live runs go first, but must not make accepted bulk runs late.
    local ahead = 0
    for _, booked in ipairs(bulk) do
      ahead = ahead + booked.count
      free = math.min(free, runs_within(booked.due - time) - ahead)
    end
    free = free - sums.live
  elseif urgency == "bulk" then
    free = free - sums.bulk - sums.seen -- as many live runs are expected as there have been
  else
    free = free - sums.bulk - sums.live
  end
  local idle = sums.live + sums.bulk == 0 and paused < timeout / 2
  local most = (ready + share * timeout / 1000 * per_second) / cost
  return math.max(free, idle and 1 or 0), math.max(most, 1), per_second / cost, idle
end

local reply, wanted = { "1" }, {}
for _ = 1, sources do
  local ledger, runs = key(), tonumber(arg())
  local free, most, rate, idle = room_at(ledger)
  -- A portion was sized earlier, and must get through even if the limit has been lowered since.
  if runs > free and not (urgency == "fed" and idle) then
    reply[1] = "0"
  end
  wanted[ledger] = runs
  for _, figure in ipairs({ free, most, rate }) do
    reply[#reply + 1] = tostring(figure)
  end
end
for ledger, runs in pairs(wanted) do
  if reply[1] == "1" and runs > 0 then
    for _, kind in ipairs(urgency == "live" and { "live", "seen" } or { "bulk" }) do
      redis.call("HINCRBY", ledger, kind .. ":" .. slot, runs)
    end
    redis.call("PEXPIRE", ledger, timeout + 30 * 86400 * 1000)
  end
end
return reply
