-- Runs one batch of jobs inside Redis: atomically, with one sync, and once however often it is sent.
-- ARGV begins with the values named below. Then each job has its kind and its count, and each of its documents a key, a
-- version, seconds to keep it and data. The version is "any" for a write that cannot conflict, and "event" for an event
-- for the outbox. A document's data begins with its next version and a space.
-- A claim has one document, whose version is how many events it takes. The reply has for each job 1 if it
-- was written, 2 if the writer has lost its lease, or else its documents as they are stored: the version, a space and the
-- data. For a claim it has the size of the outbox, and then ids and events in turn.
local prefix, format, number = ARGV[1], ARGV[2], tonumber(ARGV[4])
local server_id, lease_lost = ARGV[5], ARGV[6] == "1" -- The writer's id in its fleet, and what another Redis says of that.
local owner, own_ms = ARGV[7], ARGV[8]             -- Who must have the prefix, or "", and for how long from now, or 0.
local claim_us = ARGV[9] * 1000000
local writer, events, documents = prefix .. "writer/" .. ARGV[3], prefix .. "events", prefix .. "doc/"
local outbox, backlogs = prefix .. "outbox", prefix .. "backlogs" -- The ids of events, and of backlog records.

local found = redis.call("GET", prefix .. "format")
if found and found ~= format then return redis.error_reply("FORMAT " .. found) end

-- The record of a writer's last batch has a mark for each job, from which a repeat is answered.
local last, marks = (redis.call("GET", writer) or "0 "):match("^(%d+) (%d*)$")
if tonumber(last) > number then return redis.error_reply("STALE the batch has been overtaken") end
local repeated = tonumber(last) == number

local present_owner = owner ~= "" and redis.call("GET", prefix .. "owner") or owner
if present_owner ~= owner and not repeated then return redis.error_reply("TAKEN " .. present_owner) end

-- A server that has resigned has no rooms left, and still publishes their last events.
local dead = server_id ~= "" and redis.call("GET", prefix .. "fleet/dead/" .. server_id)
local fenced = { commit = dead, publish = lease_lost or dead and dead ~= "resigned", claim = dead }

-- Redis undoes nothing when a script fails, so all that can fail comes before the first write.
local values, writes, reply, written, deletions, claims = {}, {}, {}, {}, {}, {}
local function stored(key)
  if not values[key] then values[key] = redis.call("GET", documents .. key) or "0 " end
  return values[key]
end

local now_us
local function open_outbox()
  if now_us then return end
  redis.call("ZCARD", outbox) -- Fails unless ZADD would find a sorted set.
  redis.call("ZCARD", backlogs)
  local time = redis.call("TIME")
  now_us = time[1] * 1000000 + time[2]
end

-- Each is a little later than the last, which keeps a batch's events in order.
local function next_due()
  now_us = now_us + 1
  return string.format("%.0f", now_us + claim_us)
end

local function may_write(kind, first, final)
  if kind == "publish" then return redis.call("XLEN", events) end -- Fails unless XADD would find a stream.
  for at = first, final, 4 do
    if tonumber(ARGV[at + 1]) and stored(ARGV[at]):match("^%d+") ~= ARGV[at + 1] then return false end
  end
  return true
end

local function write(kind, at)
  local key, keep, data = ARGV[at], ARGV[at + 2], ARGV[at + 3]
  if kind == "publish" then
    writes[#writes + 1] = { "XADD", events, "MAXLEN", "~", "100000", "*", "id", key, "event", data }
  elseif ARGV[at + 1] == "event" then
    open_outbox()
    writes[#writes + 1] = { "SET", outbox .. "/" .. key, data }
    writes[#writes + 1] = { "ZADD", key:find("^backlog%-") and backlogs or outbox, next_due(), key }
  else
    values[key] = data
    writes[#writes + 1] = keep == "0" and { "SET", documents .. key, data } or { "SET", documents .. key, data, "EX", keep }
  end
end

local function plan(job, kind, first, final)
  local mark = 0
  if repeated then
    mark = tonumber(marks:sub(job, job))
  elseif fenced[kind] then
    mark = 2
  elseif kind ~= "read" and may_write(kind, first, final) then
    mark = 1
  end
  written[job], reply[job] = mark, mark > 0 and mark or {}
  for at = first, final, 4 do
    if mark == 0 then
      table.insert(reply[job], ARGV[at + 1] == "event" and "0 " or stored(ARGV[at]))
    elseif mark == 1 and not repeated then
      write(kind, at)
    end
  end
end

local next, changes = 10, false
while next <= #ARGV do
  local job, kind, first, final = #reply + 1, ARGV[next], next + 2, next + 4 * ARGV[next + 1] - 2
  next = final + 4
  if kind == "claim" or kind == "delete" then -- Repeating these does no harm, so they need no record.
    open_outbox()
    written[job], reply[job] = 1, 1
    for at = first, final, 4 do
      if kind == "delete" then deletions[#deletions + 1] = ARGV[at] else claims[job] = ARGV[at + 1] end
    end
  else
    changes = changes or kind ~= "read"
    plan(job, kind, first, final)
  end
end

if changes then
  -- A repeat writes it too, since WAIT covers only what its own connection has written.
  writes[#writes + 1] = { "SET", writer, ARGV[4] .. " " .. table.concat(written), "EX", 30 * 86400 }
  if not found then writes[#writes + 1] = { "SET", prefix .. "format", format } end
end

-- Memory and the disk can stop only a script's first write, but an ACL can stop any. Redis 7 can be asked beforehand.
local outbox_commands = {
  { "ZADD", outbox, 0, "" }, { "ZRANGEBYSCORE", outbox, 0, 0 }, { "ZREM", outbox, "" }, { "DEL", outbox .. "/" },
  { "ZREM", backlogs, "" },
}
for _, commands in ipairs(redis.acl_check_cmd and { writes, now_us and outbox_commands } or {}) do
  for _, command in ipairs(commands) do
    if not redis.acl_check_cmd(unpack(command)) then
      return redis.error_reply("NOPERM the user may not " .. command[1] .. " " .. command[2])
    end
  end
end
for _, command in ipairs(writes) do redis.call(unpack(command)) end

local function delete_event(id)
  redis.call("ZREM", outbox, id)
  if id:find("^backlog%-") then redis.call("ZREM", backlogs, id) end
  redis.call("DEL", outbox .. "/" .. id)
end
for _, id in ipairs(deletions) do delete_event(id) end

-- A full Redis refuses the two pcalls. It must still answer reads, and let its outbox be emptied.
local function claim(ids, limit, claimed)
  for _, id in ipairs(redis.call("ZRANGEBYSCORE", ids, 0, string.format("%.0f", now_us), "LIMIT", 0, limit)) do
    local event = redis.call("GET", outbox .. "/" .. id)
    if event then
      redis.pcall("ZADD", ids, next_due(), id)
      claimed[#claimed + 1] = id
      claimed[#claimed + 1] = event
    else
      delete_event(id) -- Redis has evicted it.
    end
  end
end
for job, most in pairs(claims) do
  local claimed = { redis.call("ZCARD", outbox) }
  local limit = fenced.claim and 0 or most
  claim(backlogs, limit, claimed)
  claim(outbox, limit - (#claimed - 1) / 2, claimed)
  reply[job] = claimed
end
if own_ms ~= "0" and present_owner == owner then redis.pcall("SET", prefix .. "owner", owner, "PX", own_ms) end
return reply
