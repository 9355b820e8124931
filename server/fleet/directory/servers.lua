-- The operations that are about servers and their rooms, and the end of the script.

local function read(stream, after)
  local messages = {}
  for i, entry in ipairs(call("XRANGE", stream, "(" .. after, "+", "COUNT", 1000)) do
    messages[i], after = cjson.decode(entry[2][2]), entry[1]
  end
  return { after = after, letters = messages }
end

-- Returns whether the directory counts other people in the room than its server does, or "lost", "shelved" or "closed".
-- A room is `packed` if a server of version 0.1.0 has left its state here.
local function audit(id, room, told)
  local people = told and told.people or 0
  if room.unrolled and told then return "lost" end
  if room.packed and told then call("DEL", "state/" .. id) end -- After a crash it would be out of date.
  if call("ZREMRANGEBYSCORE", "seats/" .. id, 0, clock.ms) > 0 then relist(id, room) end
  local idle = people == 0 and free_seats(id, room) == room.size and (room.idle or clock.ms) or nil
  if idle and clock.ms - idle >= IDLE_MS then
    unassign(id, room)
    if not told then -- It has not opened, so nobody has had the chance to come, and its save is kept.
      shelve(id, room)
      return "shelved"
    end
    close(id, room)
    return "closed"
  end
  if idle ~= room.idle or room.packed and told then
    room.idle, room.packed = idle, room.packed and not told or nil
    save("room/" .. id, room)
  end
  return call("ZCOUNT", "seats/" .. id, "inf", "inf") ~= people
end

local function audit_rooms(told)
  local uneven = {}
  for id, room in pairs(told) do -- Redis may have lost it.
    if room.people > 0 and call("EXISTS", "room/" .. id) == 0 then
      assign(id, { park = room.park, size = room.size, code = room.code, unrolled = true }, me)
    end
  end
  for id, room in pairs(rooms_on(me)) do uneven[id] = audit(id, room, told[id]) or nil end
  return uneven
end

local function renew(op)
  local time = redis.call("TIME")
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  clock = { ms = clock.ms + math.max(0, math.min(now - clock.at, DOUBT_MS / 3)), at = now }
  save("clock", clock)
  local former = servers[me]
  op.server.rooms, op.server.lease = former and former.rooms or {}, clock.ms + LEASE_MS
  servers[me], server_ids = op.server, nil
  save_server(me)
  call("ZADD", "leases", op.server.lease, me)
  if not former or former.draining ~= op.server.draining then call("SET", "servers_changed", "+" .. me .. clock.ms) end
  for _, id in ipairs(call("ZRANGEBYSCORE", "leases", "-inf", clock.ms - 1)) do expire_server(id) end
end

local function other_addresses()
  local addresses = {}
  for id, server in each_server() do
    if id ~= me and not server.draining then addresses[#addresses + 1] = { address = server.address, url = server.url } end
  end
  return addresses
end

function operations.beat(op)
  if op.rejoin then call("DEL", "dead/" .. me) end
  if call("EXISTS", "dead/" .. me) > 0 then return { expired = true } end
  renew(op)
  local reply = { inbox = read("inbox/" .. me, op.inbox) }
  local newest = not op.news and call("XREVRANGE", "news", "+", "-", "COUNT", 1)[1]
  reply.news = read("news", op.news or newest and newest[1] or "0")
  reply.servers_changed = call("GET", "servers_changed") or ""
  if reply.servers_changed ~= op.servers_changed then reply.others = other_addresses() end
  if op.server.draining then
    reply.movable = {}
    for id, room in pairs(rooms_on(me)) do reply.movable[id] = choose_server(room.park, room.code, room.size) end
  end
  if op.rooms then reply.uneven, reply.rooms = audit_rooms(op.rooms), servers[me].rooms end
  return reply
end

-- The server's own list of a room's people overrules the directory's. Returns those who are truly elsewhere by now.
function operations.roll(op)
  local room, gone = load("room/" .. op.room), {}
  if not room or room.server ~= me then return {} end
  for _, account in ipairs(call("ZRANGEBYSCORE", "seats/" .. op.room, "inf", "inf")) do reserve(op.room, account) end
  for account, session in pairs(op.people) do
    local person = load("person/" .. account)
    local same = person and person.stay == session
    local placed = person and (person.queue or room_of(account, person))
    if placed and not (same and person.room == op.room) then
      gone[account] = session
    elseif not (same and person.baggage and not person.room) then -- Someone with baggage is about to take a portal.
      person = same and person or { stay = session, wishes = { code = room.code } }
      person.park, person.room, person.host = room.park, op.room, me
      call("ZADD", "seats/" .. op.room, "inf", account)
      save("person/" .. account, person, DAY_S * 30)
    end
  end
  room.unrolled = nil
  save("room/" .. op.room, room)
  relist(op.room, room)
  return { gone = gone }
end

function operations.fetch(op)
  local room = load("room/" .. op.room)
  if not room or room.server ~= me then return {} end
  return { park = room.park, size = room.size, code = room.code, state = call("GET", "state/" .. op.room) or nil }
end

function operations.move(op)
  local room = load("room/" .. op.room)
  if room and room.server == me then
    servers[me].draining = true
    room.server = relocate(op.room, room)
  end
  local host = room and room.server and servers[room.server] or {}
  return { address = host.address, url = host.url }
end

function operations.resign()
  if servers[me] then
    expire_server(me)
    call("SET", "dead/" .. me, "resigned", "KEEPTTL") -- The stream still takes its last events.
  end
  call("DEL", "inbox/" .. me)
  return {}
end

function operations.survey()
  local view = { servers = {}, rooms = {}, queued = {} }
  for id, server in each_server() do
    view.servers[id] = {
      address = server.address, websocket = server.url ~= "" and server.url or nil,
      places = server.places, people = server.people, draining = server.draining, overloaded = server.busy,
    }
    for park in pairs(server.parks) do
      view.queued[park] = view.queued[park] or waiting(park) + waiting(park .. "\nprivate") + waiting(park .. "\nparties")
    end
    for room_id, room in pairs(rooms_on(id)) do
      local size, people = room.size, call("ZCOUNT", "seats/" .. room_id, "inf", "inf")
      local reserved = call("ZCARD", "seats/" .. room_id) - people
      view.queued[room.park] = view.queued[room.park] + waiting(room_id)
      view.rooms[room_id] = { park = room.park, server = id, size = size, people = people, reserved = reserved, private = room.code ~= nil }
    end
  end
  return view
end

local replies = {}
for i, op in ipairs(cjson.decode(ARGV[3])) do replies[i] = cjson.encode(operations[op.op](op)) end
return replies
