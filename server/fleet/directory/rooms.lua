-- The fleet's directory: which servers live, which rooms they host, and who has a seat where. Redis runs each list of
-- operations atomically, and any of them may be sent again. ARGV has the prefix, the caller's id and that list, as JSON.
-- docs/fleet.md lists the keys. The script is this file, seating.lua, people.lua and servers.lua, one after another.
--
-- Servers of an earlier version may share these keys, so some have older names: `stay` is a session id, `wishes` are a
-- ticket's claims, `baggage` is what goes through a portal, and a `letter` is a message between servers.
local prefix, me = ARGV[1] .. "fleet/", ARGV[2]
local LEASE_MS, DOUBT_MS, RESERVATION_MS, IDLE_MS, QUEUE_MS = 5000, 1500, 30000, 10000, 10000
local PARTY_S, DAY_S, ANNOUNCEMENTS, ANNOUNCEMENTS_MS = 600, 86400, 8, 2500

local function call(command, key, ...) return redis.call(command, prefix .. key, ...) end

local function load(key)
  local text = call("GET", key)
  return text and cjson.decode(text) or nil
end

local function save(key, value, seconds)
  if seconds then return call("SET", key, cjson.encode(value), "EX", seconds) end
  call("SET", key, cjson.encode(value))
end

local function pairs_of(list)
  local map = {}
  for i = 1, #list, 2 do map[list[i]] = list[i + 1] end
  return map
end

-- Leases run on a clock that only heartbeats advance, so none runs out while Redis is down or failing over.
local clock = load("clock") or { ms = 0, at = 0 }

-- Each server is read when it is first needed, so that a heartbeat costs the same in a fleet of any size.
local servers = setmetatable({}, {
  __index = function(known, id)
    local text = call("HGET", "servers", id)
    known[id] = text and cjson.decode(text)
    return known[id]
  end,
})

local server_ids
local function each_server()
  server_ids = server_ids or call("ZRANGE", "leases", 0, -1)
  local index = 0
  return function()
    repeat index = index + 1 until not server_ids[index] or servers[server_ids[index]]
    return server_ids[index], server_ids[index] and servers[server_ids[index]]
  end
end

local function save_server(id) call("HSET", "servers", id, cjson.encode(servers[id])) end

local function publish(stream, message)
  call("XADD", stream, "MAXLEN", "~", 10000, "*", "letter", cjson.encode(message))
  call("EXPIRE", stream, DAY_S)
end

local function is_healthy(server) return server and not server.draining and server.lease - clock.ms > LEASE_MS - DOUBT_MS end

---- Rooms. A seat is a member of a sorted set, whose score is when its reservation ends, or infinite once it is taken.

-- A room that Redis had lost has no free seats until its server has listed its people.
local function free_seats(id, room) return room.unrolled and 0 or room.size - call("ZCARD", "seats/" .. id) end

local function relist(id, room)
  if room.code then return end
  local free = free_seats(id, room)
  if free > 0 then call("ZADD", "open/" .. room.park, free, id) else call("ZREM", "open/" .. room.park, id) end
end

local function takes_people(server) return is_healthy(server) and not server.busy end

local function size_on(server, code) return code and server.private_size or server.room_size end

local function spare_places(server)
  local spare = server.places
  for _, size in pairs(server.rooms) do spare = spare - size end
  return spare
end

-- The server with the most spare places. The size is that of the server's own rooms, unless it is given.
local function choose_server(park, code, size)
  local best
  for id, server in each_server() do
    local fits = server.parks[park] and spare_places(server) >= (size or size_on(server, code))
    if fits and takes_people(server) and (not best or spare_places(server) > spare_places(servers[best])) then best = id end
  end
  return best
end

local function rooms_on(host)
  local rooms = {}
  for id in pairs(servers[host].rooms) do
    rooms[id] = load("room/" .. id)
    if not rooms[id] then servers[host].rooms[id] = nil end
  end
  return rooms
end

local function assign(id, room, host)
  room.server = host
  servers[host].rooms[id] = room.size
  save_server(host)
  save("room/" .. id, room)
  if room.code then call("SET", "code/" .. room.park .. "/" .. room.code, id) end
  relist(id, room)
end

local function unassign(id, room)
  servers[room.server].rooms[id] = nil
  save_server(room.server)
end

local function close(id, room)
  call("DEL", "room/" .. id, prefix .. "seats/" .. id, prefix .. "state/" .. id)
  call("ZREM", "open/" .. room.park, id)
  if room.code then call("DEL", "code/" .. room.park .. "/" .. room.code) end
end

local function reserve(id, account) call("ZADD", "seats/" .. id, clock.ms + RESERVATION_MS, account) end

-- The rooms that no server could take. The next room that opens for this park and code is one of them, with its save.
local function shelf(park, code) return "shelved/" .. park .. (code and "\n" .. code or "") end

local function shelve(id, room)
  close(id, room)
  call("LPUSH", shelf(room.park, room.code), id)
  call("EXPIRE", shelf(room.park, room.code), 30 * DAY_S)
end

-- Gives a room to another server, where its people keep their seats for a while. Without one, they are placed one by one.
local function relocate(id, room)
  unassign(id, room)
  local host = choose_server(room.park, room.code, room.size)
  if not host then return shelve(id, room) end
  for _, account in ipairs(call("ZRANGEBYSCORE", "seats/" .. id, "inf", "inf")) do reserve(id, account) end
  room.unrolled = nil
  assign(id, room, host)
  return host
end

-- From here on, the store refuses this server's writes.
local function expire_server(id)
  call("SET", "dead/" .. id, 1, "EX", 30 * DAY_S)
  servers[id].draining = true
  for room_id, room in pairs(rooms_on(id)) do relocate(room_id, room) end
  servers[id] = false
  call("HDEL", "servers", id)
  call("ZREM", "leases", id)
  call("SET", "servers_changed", "-" .. id .. clock.ms)
end
