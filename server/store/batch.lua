-- Runs one batch of jobs inside Redis: atomically, with one sync, and once however often it is sent.
-- ARGV has the prefix, the format, the writer, the batch's number and the writer's id in its fleet. Then each job has its
-- kind and its count, and each of its documents a key, a version, seconds to keep it and data. The reply has for each
-- job 1 if it was written, 2 if the writer has lost its lease, or else its documents as they are stored: the version, a
-- space and the data.
local prefix, format, number = ARGV[1], ARGV[2], tonumber(ARGV[4])
local writer, events, documents = prefix .. "writer/" .. ARGV[3], prefix .. "events", prefix .. "doc/"

local found = redis.call("GET", prefix .. "format")
if found and found ~= format then return redis.error_reply("FORMAT " .. found) end

-- The record of a writer's last batch has a mark for each job, from which a repeat is answered.
local last, marks = (redis.call("GET", writer) or "0 "):match("^(%d+) (%d*)$")
if tonumber(last) > number then return redis.error_reply("STALE the batch has been overtaken") end
local repeated = tonumber(last) == number

-- Redis undoes nothing when a script fails, so all that can fail comes before the first write.
local values, writes, reply, written = {}, {}, {}, {}
local function stored(key)
  if not values[key] then values[key] = redis.call("GET", documents .. key) or "0 " end
  return values[key]
end

local function may_write(kind, first, final)
  if kind == "publish" then return redis.call("XLEN", events) end -- Fails unless XADD would find a stream.
  for at = first, final, 4 do
    if stored(ARGV[at]):match("^%d+") ~= ARGV[at + 1] then return false end
  end
  return true
end

local function write(kind, at)
  local key, keep, data = ARGV[at], ARGV[at + 2], ARGV[at + 3]
  if kind == "publish" then
    writes[#writes + 1] = { "XADD", events, "MAXLEN", "~", "100000", "*", "id", key, "event", data }
    return
  end
  values[key] = string.format("%d ", ARGV[at + 1] + 1) .. data
  local name, value = documents .. key, values[key]
  writes[#writes + 1] = keep == "0" and { "SET", name, value } or { "SET", name, value, "EX", keep }
end

local fenced = ARGV[5] ~= "" and redis.call("EXISTS", prefix .. "fleet/dead/" .. ARGV[5]) > 0
local next, changes = 6, false
while next <= #ARGV do
  local job, kind, first, final = #reply + 1, ARGV[next], next + 2, next + 4 * ARGV[next + 1] - 2
  next = final + 4
  changes = changes or kind ~= "read"
  local mark = 0
  if repeated then
    mark = tonumber(marks:sub(job, job))
  elseif kind == "commit" and fenced then
    mark = 2
  elseif kind ~= "read" and may_write(kind, first, final) then
    mark = 1
  end
  written[job], reply[job] = mark, mark > 0 and mark or {}
  for at = first, final, 4 do
    if mark == 0 then
      table.insert(reply[job], stored(ARGV[at]))
    elseif mark == 1 and not repeated then
      write(kind, at)
    end
  end
end

if not changes then return reply end

-- A repeat writes it too, since WAIT covers only what its own connection has written.
writes[#writes + 1] = { "SET", writer, ARGV[4] .. " " .. table.concat(written), "EX", 30 * 86400 }
if not found then writes[#writes + 1] = { "SET", prefix .. "format", format } end

-- Memory and the disk can stop only a script's first write, but an ACL can stop any. Redis 7 can be asked beforehand.
for _, command in ipairs(redis.acl_check_cmd and writes or {}) do
  if not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply("NOPERM the user may not " .. command[1] .. " " .. command[2])
  end
end
for _, command in ipairs(writes) do redis.call(unpack(command)) end
return reply
