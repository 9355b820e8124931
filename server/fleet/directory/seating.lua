-- Finds someone a room, or a place in a queue.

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

local function send_to(account, message)
  local person = load("person/" .. account)
  local room = room_of(account, person)
  message.account = account
  if room then publish("inbox/" .. room.server, message) end
  return room ~= nil
end

local function is_offered(park)
  for _, server in each_server() do
    if server.parks[park] then return true end
  end
end

-- The room that someone has asked for, by their party, a code or a friend.
local function claimed_room(person)
  local claims, id = person.wishes, nil
  if claims.party then id = call("GET", "party/" .. person.park .. "/" .. claims.party) end
  if claims.code then id = call("GET", "code/" .. person.park .. "/" .. claims.code) end
  if claims.friend and not id then id = (load("person/" .. claims.friend) or {}).room end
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

-- The public rooms that have the seats, fullest first, each with the number that nobody is waiting for.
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
  id = call("LPOP", shelf(person.park, person.wishes.code))
  if not id or call("EXISTS", "room/" .. id) > 0 then id = new_id end -- A server may have listed it again.
  assign(id, room, host)
  return id, room
end

-- The first of a party reserves seats for the rest, under names that no account can have.
local function party_seat(party, number) return "\n" .. party .. "\n" .. number end

local function take_party_seat(id, claims)
  for number = 2, claims.party and claims.party_size or 0 do
    if call("ZREM", "seats/" .. id, party_seat(claims.party, number)) > 0 then return true end
  end
end

local function reserve_for_party(id, room, person)
  local claims = person.wishes
  if call("SET", "party/" .. person.park .. "/" .. claims.party, id, "EX", PARTY_S, "GET") ~= id then
    for number = 2, math.min(claims.party_size, free_seats(id, room) + 1) do reserve(id, party_seat(claims.party, number)) end
  end
end

-- Returns the room, or nil and a position in a queue.
local function place(account, person, new_id)
  local id, room = claimed_room(person)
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
  if person.wishes.party then reserve_for_party(id, room, person) end
  relist(id, room)
  return room
end
