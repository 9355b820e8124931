-- The operations that are about one person.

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
