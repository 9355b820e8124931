-- The fleet's directory: which servers live, which rooms they host, and who has a seat where. Redis runs each list of
-- operations atomically, and any of them may be sent again. ARGV has the prefix, the caller's id and that list, as JSON.
-- docs/fleet.md lists the keys.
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

-- Each is read when it is first needed, so that a heartbeat costs the same in a fleet of any size.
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

local function post(stream, letter)
  call("XADD", stream, "MAXLEN", "~", 10000, "*", "letter", cjson.encode(letter))
  call("EXPIRE", stream, DAY_S)
end

local function is_sound(server) return server and not server.draining and server.lease - clock.ms > LEASE_MS - DOUBT_MS end

---- Rooms. A seat is a member of a sorted set, whose score is when its reservation ends, or infinite once it is taken.

-- A room that Redis had lost has none until its server has said who is there.
local function free_seats(id, room) return room.unrolled and 0 or room.size - call("ZCARD", "seats/" .. id) end

local function relist(id, room)
  if room.code then return end
  local free = free_seats(id, room)
  if free > 0 then call("ZADD", "open/" .. room.park, free, id) else call("ZREM", "open/" .. room.park, id) end
end

local function takes_people(server) return is_sound(server) and not server.busy end

local function size_on(server, code) return code and server.private_size or server.room_size end

local function spare_places(server)
  local spare = server.places
  for _, size in pairs(server.rooms) do spare = spare - size end
  return spare
end

-- The one with most to spare. The size is that of the server's own rooms, unless it is given.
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

-- Its people keep their seats for a while. If no server can take it, they are placed one by one.
local function relocate(id, room)
  unassign(id, room)
  local host = choose_server(room.park, room.code, room.size)
  if not host then return close(id, room) end
  for _, account in ipairs(call("ZRANGEBYSCORE", "seats/" .. id, "inf", "inf")) do reserve(id, account) end
  room.unrolled = nil
  assign(id, room, host)
  return host
end

-- From here on, the store refuses its writes.
local function bury(id)
  call("SET", "dead/" .. id, 1, "EX", 30 * DAY_S)
  servers[id].draining = true
  for room_id, room in pairs(rooms_on(id)) do relocate(room_id, room) end
  servers[id] = false
  call("HDEL", "servers", id)
  call("ZREM", "leases", id)
  call("SET", "servers_changed", "-" .. id .. clock.ms)
end

---- People

local function room_of(account, person)
  local room = person and person.room and load("room/" .. person.room)
  return room and call("ZSCORE", "seats/" .. person.room, account) and room or nil
end

local function dequeue(account, person)
  if person.queue then
    call("ZREM", "queue/" .. person.queue, account)
    call("ZREM", "asked/" .. person.queue, account)
  end
  person.queue = nil
end

local function unseat(account, person)
  local room = person.room and load("room/" .. person.room)
  if room and call("ZREM", "seats/" .. person.room, account) > 0 then relist(person.room, room) end
  dequeue(account, person)
  person.room, person.host, person.former, person.baggage = nil, nil, nil, nil
end

local function tell(account, letter)
  local person = load("person/" .. account)
  local room = room_of(account, person)
  letter.account = account
  if room then post("inbox/" .. room.server, letter) end
  return room ~= nil
end

local function is_offered(park)
  for _, server in each_server() do
    if server.parks[park] then return true end
  end
end

-- The room that someone has asked for, by their party, a code or a friend.
local function wished_room(person)
  local wishes, id = person.wishes, nil
  if wishes.party then id = call("GET", "party/" .. person.park .. "/" .. wishes.party) end
  if wishes.code then id = call("GET", "code/" .. person.park .. "/" .. wishes.code) end
  if wishes.friend and not id then id = (load("person/" .. wishes.friend) or {}).room end
  local room = id and load("room/" .. id)
  if room and room.park == person.park then return id, room end
end

-- How many are in a queue, once those who have stopped asking have lost their places.
local function waiting(queue)
  if call("EXISTS", "queue/" .. queue) == 0 then return 0 end
  local gone = call("ZRANGEBYSCORE", "asked/" .. queue, "-inf", clock.ms - QUEUE_MS, "LIMIT", 0, 5000)
  if #gone > 0 then
    call("ZREM", "queue/" .. queue, unpack(gone))
    call("ZREM", "asked/" .. queue, unpack(gone))
  end
  return call("ZCARD", "queue/" .. queue)
end

-- Returns how many are ahead.
local function enqueue(account, person, queue)
  if person.queue ~= queue then dequeue(account, person) end
  person.queue = queue
  call("ZADD", "queue/" .. queue, "NX", call("INCR", "arrivals"), account)
  call("ZADD", "asked/" .. queue, clock.ms, account)
  call("EXPIRE", "queue/" .. queue, DAY_S)
  call("EXPIRE", "asked/" .. queue, DAY_S)
  return call("ZRANK", "queue/" .. queue, account)
end

-- Those who need more than any free seat wait apart, so that they hold up nobody else.
local function queue_for(person)
  return person.park .. (person.wishes.code and "\nprivate" or person.wishes.party and "\nparties" or "")
end

local function seats_needed(person) return person.wishes.party and person.wishes.party_size or 1 end

-- The public rooms that have the seats, fullest first, each with those that nobody is waiting for.
local function each_open_room(person)
  local need, index = seats_needed(person), -1
  local list = person.wishes.code and {} or call("ZRANGEBYSCORE", "open/" .. person.park, need, "inf", "WITHSCORES", "LIMIT", 0, 64)
  return function()
    while list[index + 2] do
      index = index + 2
      local id, room = list[index], load("room/" .. list[index])
      if not room then call("ZREM", "open/" .. person.park, id) end
      local spare = room and not servers[room.server].busy and list[index + 1] - waiting(id) or 0
      if spare >= need then return id, room, spare end
    end
  end
end

-- How many of this person's queue could be let in now.
local function turns_to_give(person, id, room)
  if room then return free_seats(id, room) end
  local host, need = choose_server(person.park, person.wishes.code), seats_needed(person)
  local turns = host and math.ceil(size_on(servers[host], person.wishes.code) / need) or 0
  for _, _, spare in each_open_room(person) do turns = turns + math.floor(spare / need) end
  return turns
end

local function find_room(person, new_id)
  local id, open = each_open_room(person)()
  if id then return id, open end
  local host = choose_server(person.park, person.wishes.code)
  if not host then return end
  local room = { park = person.park, size = size_on(servers[host], person.wishes.code), code = person.wishes.code }
  assign(new_id, room, host)
  return new_id, room
end

-- The first of a party reserves seats for the rest, under names that no account can have.
local function party_seat(party, number) return "\n" .. party .. "\n" .. number end

local function take_party_seat(id, wishes)
  for number = 2, wishes.party and wishes.party_size or 0 do
    if call("ZREM", "seats/" .. id, party_seat(wishes.party, number)) > 0 then return true end
  end
end

local function found_party(id, room, person)
  local wishes = person.wishes
  if call("SET", "party/" .. person.park .. "/" .. wishes.party, id, "EX", PARTY_S, "GET") ~= id then
    for number = 2, math.min(wishes.party_size, free_seats(id, room) + 1) do reserve(id, party_seat(wishes.party, number)) end
  end
end

-- Returns the room, or nil and a position in a queue.
local function place(account, person, new_id)
  local id, room = wished_room(person)
  if not (room and take_party_seat(id, person.wishes)) then
    local queue = id or queue_for(person)
    local ahead = waiting(queue) > 0 and enqueue(account, person, queue)
    if (ahead or room) and (ahead or 0) >= turns_to_give(person, id, room) then return nil, (ahead or enqueue(account, person, queue)) + 1 end
    if not room then id, room = find_room(person, new_id) end
    if not room then return nil, (ahead or enqueue(account, person, queue)) + 1 end
  end
  dequeue(account, person)
  person.room = id
  reserve(id, account)
  if person.wishes.party then found_party(id, room, person) end
  relist(id, room)
  return room
end

local operations = {}

local function identify(op)
  local person = load("person/" .. op.account)
  if op.ticket then
    local key = "ticket/" .. op.account .. "/" .. op.ticket
    local spender = call("GET", key)
    if spender and spender ~= op.stay then return nil, "spent" end
    if not spender then
      call("SET", key, op.stay, "EX", op.ticket_s)
      if person then
        tell(op.account, { kind = "replaced", stay = person.stay })
        unseat(op.account, person)
      end
      person = nil
    end
  end
  if person and person.stay ~= op.stay then return nil, "replaced" end
  if person and person.revoked then
    unseat(op.account, person)
    return nil, person.revoked
  end
  return person or { stay = op.stay, park = op.park, wishes = op.wishes }
end

function operations.seat(op)
  local person, refusal = identify(op)
  if not person then return { refusal = refusal } end
  local room, position = room_of(op.account, person), nil
  if not room then room, position = place(op.account, person, op.new_room) end
  local reply = { park = person.park, position = position }
  if not room and not is_offered(person.park) then
    dequeue(op.account, person)
    reply.refusal = "park"
  elseif room and is_sound(servers[room.server]) and room.server ~= me then
    reply.address, reply.url = servers[room.server].address, servers[room.server].url
  elseif room and is_sound(servers[room.server]) then
    if person.host ~= me then person.former, person.host = person.host, me end
    call("ZADD", "seats/" .. person.room, "inf", op.account)
    reply.room, reply.continues, reply.baggage = person.room, person.former ~= nil, person.baggage
  end
  save("person/" .. op.account, person, room and DAY_S * 30 or op.keep_s)
  return reply
end

-- A stay ends only on the word of the server that has it.
function operations.leave(op)
  local person = load("person/" .. op.account)
  local room = room_of(op.account, person)
  if not person or person.stay ~= op.stay or room and room.server ~= me then return {} end
  unseat(op.account, person)
  person.revoked = person.revoked or op.revoked
  save("person/" .. op.account, person, op.keep_s)
  return {}
end

function operations.portal(op)
  local person = load("person/" .. op.account)
  if not is_offered(op.park) then return { refusal = "park" } end
  if not person or person.stay ~= op.stay then return { refusal = "replaced" } end
  unseat(op.account, person)
  person.park, person.wishes, person.baggage = op.park, { code = op.code, friend = op.friend }, op.baggage
  save("person/" .. op.account, person, DAY_S)
  return {}
end

function operations.kick(op)
  local person = load("person/" .. op.account)
  if not person then return { expelled = 0 } end
  person.revoked = "kicked"
  save("person/" .. op.account, person, DAY_S)
  return { expelled = tell(op.account, { kind = "kick", message = op.message }) and 1 or 0 }
end

-- To a server, to that of a room, or to that of an account.
function operations.tell(op)
  if op.account then return { delivered = tell(op.account, op.letter) } end
  local server = op.server or (load("room/" .. op.room) or {}).server
  if server then post("inbox/" .. server, op.letter) end
  return { delivered = server ~= nil }
end

-- Within what every room takes.
function operations.announce(op)
  if clock.ms - (call("LINDEX", "announced", ANNOUNCEMENTS - 1) or -ANNOUNCEMENTS_MS) < ANNOUNCEMENTS_MS then return { refusal = "limit" } end
  call("LPUSH", "announced", clock.ms)
  call("LTRIM", "announced", 0, ANNOUNCEMENTS - 1)
  post("news", { kind = "announce", text = op.text })
  return {}
end

function operations.ban(op)
  if op.ban then
    call("HSET", "bans", op.whom, op.ban)
  elseif call("HDEL", "bans", op.whom) == 0 then
    return { refusal = "unknown" }
  end
  local now = tonumber(redis.call("TIME")[1])
  for whom, ban in pairs(pairs_of(call("HGETALL", "bans"))) do
    if cjson.decode(ban).until_s <= now then call("HDEL", "bans", whom) end
  end
  call("SET", "bans_changed", op.change)
  return { bans = call("HVALS", "bans") }
end

function operations.presence(op)
  local person = load("person/" .. op.account)
  local room = room_of(op.account, person)
  if not room then return { online = false } end
  return { online = true, park = room.park, room = person.room, server = room.server }
end

---- Servers

local function read(stream, after)
  local letters = {}
  for i, entry in ipairs(call("XRANGE", stream, "(" .. after, "+", "COUNT", 1000)) do
    letters[i], after = cjson.decode(entry[2][2]), entry[1]
  end
  return { after = after, letters = letters }
end

-- Returns whether the directory counts other people in the room than its server does, or "lost".
local function audit(id, room, told)
  local people = told and told.people or 0
  if room.unrolled and told then return "lost" end
  if room.packed and told then call("DEL", "state/" .. id) end -- After a crash it would be out of date.
  if call("ZREMRANGEBYSCORE", "seats/" .. id, 0, clock.ms) > 0 then relist(id, room) end
  local idle = people == 0 and free_seats(id, room) == room.size and (room.idle or clock.ms) or nil
  if idle and clock.ms - idle >= IDLE_MS then
    unassign(id, room)
    return close(id, room)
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
  for _, id in ipairs(call("ZRANGEBYSCORE", "leases", "-inf", clock.ms - 1)) do bury(id) end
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
  local reply = { inbox = read("inbox/" .. me, op.inbox), bans_changed = call("GET", "bans_changed") or "" }
  local newest = not op.news and call("XREVRANGE", "news", "+", "-", "COUNT", 1)[1]
  reply.news = read("news", op.news or newest and newest[1] or "0")
  if reply.bans_changed ~= op.bans_changed then reply.bans = call("HVALS", "bans") end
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
  for account, stay in pairs(op.people) do
    local person = load("person/" .. account)
    local same = person and person.stay == stay
    local placed = person and (person.queue or room_of(account, person))
    if placed and not (same and person.room == op.room) or same and person.revoked then
      gone[account] = stay
    elseif not (same and person.baggage and not person.room) then -- That one is about to take a portal.
      person = same and person or { stay = stay, wishes = { code = room.code } }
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
    if op.state then call("SET", "state/" .. op.room, op.state, "PX", RESERVATION_MS) end
    room.packed = op.state ~= nil
    room.server = relocate(op.room, room)
  end
  local host = room and room.server and servers[room.server] or {}
  return { address = host.address, url = host.url }
end

function operations.resign()
  if servers[me] then bury(me) end
  call("DEL", "inbox/" .. me)
  return {}
end

function operations.survey()
  local view = { servers = {}, rooms = {}, queued = {} }
  for id, server in each_server() do
    view.servers[id] = { address = server.address, places = server.places, people = server.people, draining = server.draining, overloaded = server.busy }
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
