-- Replaces open records that nobody has changed since they were read, and announces those that finish.
-- Gives for each "ok", "changed", or "late" if its deadline has passed and it is not being closed as timed out.
local records, open, open_companies, deadlines, timeouts, feed = key(), key(), key(), key(), key(), key()
local replace, disarm = gathering("HSET", records), gathering("ZREM", deadlines)
local unlist, unlist_company = gathering("ZREM", open), gathering("ZREM", open_companies)
local time = now()
local any_late = redis.call("ZRANGEBYSCORE", deadlines, "-inf", time, "LIMIT", 0, 1)[1]
local replaced = {}

local function outcome_of(id, header, record, status)
  local current = replaced[id] or redis.call("HGET", records, id)
  if current == record then
    return "ok" -- this script ran before and its reply was lost
  elseif not current or current:sub(1, #header) ~= header then
    return "changed"
  elseif any_late and status ~= "timed_out" and tonumber(redis.call("ZSCORE", deadlines, id) or time + 1) <= time then
    return "late"
  end
end

-- A damaged record does not tell its company, so its entry in that index has to be searched for.
local function company_entry(id)
  for _, entry in ipairs(redis.call("ZRANGE", open_companies, 0, -1)) do
    if entry:sub(-#id) == id then
      return entry
    end
  end
  return ""
end

local function update_record()
  local id, header, record, status, company = arg(), arg(), arg(), arg(), arg()
  local outcome
  if company ~= "" then
    outcome = outcome_of(id, header, record, status)
  elseif replaced[id] or not redis.call("ZSCORE", deadlines, id) then
    outcome = "ok"
  else
    company = company_entry(id)
  end
  if outcome then
    return outcome
  end
  replaced[id] = record
  replace(id, record)
  if status ~= "waiting" and status ~= "processing" then
    announce(feed, id, record)
    unlist(id)
    unlist_company(company)
    disarm(id)
  end
  if status == "timed_out" then
    redis.call("INCR", timeouts)
  end
  return "ok"
end

local outcomes, all_stored = {}, true
for i = 1, tonumber(arg()) do
  outcomes[i] = update_record()
  all_stored = all_stored and outcomes[i] == "ok"
end
for _, flush in ipairs({ replace, unlist, unlist_company, disarm }) do
  flush()
end
add_jobs()
for _ = 1, all_stored and tonumber(arg()) or 0 do
  local due, done = key(), key()
  redis.call("ZREM", due, arg())
  redis.call("DEL", done)
end
return outcomes
