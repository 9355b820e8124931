-- The operations that are about one person.

local operations = {}

-- Format 1 recorded spent tickets and revocations here. Those records count until they expire.
local function earlier_refusal(op, person)
  if op.ticket and call("EXISTS", "ticket/" .. op.account .. "/" .. op.ticket) > 0 then return "spent" end
  return person and person.stay == op.stay and person.revoked
end

local EVERY_SESSION, CLOCK_SLACK_S = "0000000000000000", 1

-- Calls can arrive in any order, so the store's record of the account's session, from session/logins.c, decides which
-- login is the latest. A guest seldom has that record, and then the servers' clocks decide.
local function is_superseded(op, person)
  local record = redis.call("GET", ARGV[1] .. "doc/session/" .. op.account)
  local session = record and record:match('"session":"(%x+)"')
  if session then return session ~= op.stay and session ~= EVERY_SESSION end
  return (person.login_s or 0) > op.login_s + CLOCK_SLACK_S
end

-- Only a login displaces the account's session. A resume of any other session has been displaced itself.
local function identify(op)
  local person = load("person/" .. op.account)
  local refusal = earlier_refusal(op, person)
  if refusal then return nil, refusal end
  if person and person.stay ~= op.stay then
    if not op.login or is_superseded(op, person) then return nil, "replaced" end
    send_to(op.account, { kind = "replaced", stay = person.stay })
    unseat(op.account, person)
    person = nil
  end
  return person or { stay = op.stay, park = op.park, wishes = op.wishes, login_s = op.login and op.login_s or nil }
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
  elseif room and is_healthy(servers[room.server]) and room.server ~= me then
    reply.address, reply.url = servers[room.server].address, servers[room.server].url
  elseif room and is_healthy(servers[room.server]) then
    if person.host ~= me then person.former, person.host = person.host, me end
    call("ZADD", "seats/" .. person.room, "inf", op.account)
    reply.room, reply.continues, reply.baggage = person.room, person.former ~= nil, person.baggage
  end
  save("person/" .. op.account, person, room and DAY_S * 30 or op.keep_s)
  return reply
end

-- A session ends only on the word of the server that has it.
function operations.leave(op)
  local person = load("person/" .. op.account)
  local room = room_of(op.account, person)
  if not person or person.stay ~= op.stay or room and room.server ~= me then return {} end
  unseat(op.account, person)
  person.login_s = nil
  save("person/" .. op.account, person, op.keep_s)
  return {}
end

function operations.portal(op)
  local person = load("person/" .. op.account)
  if not is_offered(op.park) then return { refusal = "park" } end
  local room = room_of(op.account, person) -- The person may have moved on while this server was paused.
  if not person or person.stay ~= op.stay or room and room.server ~= me then return { refusal = "replaced" } end
  unseat(op.account, person)
  person.park, person.wishes, person.baggage = op.park, { code = op.code, friend = op.friend }, op.baggage
  save("person/" .. op.account, person, DAY_S)
  return {}
end

-- The message may be read late, so it names the session, and spares a later login.
function operations.kick(op)
  local message = { kind = "kick", message = op.message, stay = (load("person/" .. op.account) or {}).stay }
  return { expelled = (send_to(op.account, message) or op.expelled) and 1 or 0 }
end

-- Sends a message to a server, which is named by its id, by one of its rooms or by an account that is there.
function operations.tell(op)
  if op.account then return { delivered = send_to(op.account, op.letter) } end
  local server = op.server or (load("room/" .. op.room) or {}).server
  if server then publish("inbox/" .. server, op.letter) end
  return { delivered = server ~= nil }
end

-- The limit is that of each room, so no room refuses what is accepted here.
function operations.announce(op)
  if clock.ms - (call("LINDEX", "announced", ANNOUNCEMENTS - 1) or -ANNOUNCEMENTS_MS) < ANNOUNCEMENTS_MS then return { refusal = "limit" } end
  call("LPUSH", "announced", clock.ms)
  call("LTRIM", "announced", 0, ANNOUNCEMENTS - 1)
  publish("news", { kind = "announce", text = op.text })
  return {}
end

-- These two are for ban_migration.c.
function operations.list_bans() return { bans = pairs_of(call("HGETALL", "bans")) } end

function operations.drop_bans(op)
  for whom in pairs(op.bans) do call("HDEL", "bans", whom) end
  call("DEL", "bans_changed")
  return {}
end

function operations.presence(op)
  local person = load("person/" .. op.account)
  local room = room_of(op.account, person)
  if not room then return { online = false } end
  return { online = true, park = room.park, room = person.room, server = room.server }
end
