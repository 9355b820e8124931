-- The fairground's rules: football, a kart race, a stall of things to smash, a big wheel and a ticket door.
-- The trampoline, the ladder and the pool need no rules: they are zones in fairground.json. docs/play.md is the guide.

plaza.define {
  attributes = {
    red = "integer", blue = "integer", -- The score.
    record = "text", -- The best lap so far.
    laps = "integer", smashed = "integer", -- Each person's own.
  },
  actions = { "wave", "dance", "clap" },
}

local CHECKPOINTS, BAYS, WHEEL_STOPS = 12, 12, 6

local function tell(account, text) plaza.notify { account = account, name = "news", fields = { text = text } } end

local function count(account, key)
  local counted = (plaza.get { account = account }.attributes[key] or 0) + 1
  plaza.set { account = account, attributes = { [key] = counted } }
  return counted
end

-- Each thing is put back when it leaves its zone, and those of the stall whenever that is restocked.
local homes = {}

local function stock(zone, name, body)
  homes[name] = zone
  body.name = name
  return body
end

local function list_things()
  local things = {
    stock("Pitch", "Football", { model = "football", shape = "sphere", radius = 0.3, center = { -50, 0.3, 40 },
      mass = 0.5, restitution = 0.6, rolling_resistance = 0.15, damping = 0.15, carry = false }),
  }
  local function add(...) things[#things + 1] = stock(...) end
  for i = 1, 10 do
    add("Lawn", "Beach ball " .. i, { model = "beach ball", shape = "sphere", radius = 0.45, mass = 0.3,
      center = { -80 + i % 4 * 8, 0.45, -25 + i // 4 * 10 }, restitution = 0.7, rolling_resistance = 0.1, damping = 0.6 })
  end
  for i = 1, 6 do
    add("Stall", "Shot " .. i, { model = "shot", shape = "sphere", radius = 0.15, center = { -15 + 2 * i, 0.15, 39 },
      mass = 1, rolling_resistance = 0.3 })
    add("Stall", "China " .. i, { model = "china", size = { 0.4, 0.5, 0.3 }, center = { -7.6 + 0.8 * i, 1.15, 46 },
      mass = 2, break_speed = 3.5, pieces = 5 })
    add("Stall", "Crate " .. i, { model = "crate", size = { 0.7, 0.7, 0.7 }, center = { -16 + 2.2 * i, 0.35, 35 },
      mass = 10, break_speed = 12, pieces = 6 })
  end
  for row = 0, 3 do
    for i = row, 3 do
      add("Stall", ("Can %d.%d"):format(row, i), { model = "can", shape = "cylinder", radius = 0.16, height = 0.36,
        center = { -12 + 0.36 * i - 0.18 * row, 1.08 + 0.36 * row, 46 }, mass = 0.3, rolling_resistance = 0.2 })
    end
  end
  return things
end

local things = list_things()

local function park_kart(bay)
  state.karts = (state.karts or 0) + 1
  state.bays[bay] = "Kart " .. state.karts
  plaza.body { name = state.bays[bay], shape = "kart", model = "kart", center = { -9 + 6 * bay, 0, -3 }, yaw_degrees = 150 }
end

function on.start(e)
  -- After an edit, `state` comes back without the karts and timers that it speaks of.
  if not (e.reloaded and state.bays) then state.bays, state.races, state.stop, state.scored = {}, {}, 0, false end
  for _, thing in ipairs(things) do plaza.body(thing) end
  for bay = 1, BAYS do
    if not state.bays[bay] then park_kart(bay) end
  end
  plaza.timer { name = "restock", seconds = 25, repeats = true }
  plaza.timer { name = "wheel", seconds = 9, first_s = 0, repeats = true }
end

local function score(team, account)
  plaza.set { park = true, attributes = { [team] = (plaza.get { park = true }.attributes[team] or 0) + 1 } }
  if account then tell(account, "Goal for " .. team .. "!") end
  plaza.timer { name = "kick-off", seconds = 1.5 }
  state.scored = true
end

local function pass_checkpoint(kart, number, driver)
  local race, now = state.races[kart] or { next = 1 }, plaza.clock {}.ms
  state.races[kart] = race
  if number ~= race.next then return end
  race.next = number % CHECKPOINTS + 1
  if number ~= 1 then return end
  if race.began then
    local seconds = (now - race.began) / 1000
    tell(driver, ("Lap %d in %.2f s"):format(count(driver, "laps"), seconds))
    if seconds < (state.best or math.huge) then
      state.best = seconds
      plaza.set { park = true, attributes = { record = ("%.2f s by %s"):format(seconds, plaza.get { account = driver }.name) } }
    end
  end
  race.began = now
end

function on.body_enter(e)
  local checkpoint = e.zone:match "^Lap (%d+)"
  if checkpoint and e.by and e.body:match "^Kart" then pass_checkpoint(e.body, tonumber(checkpoint), e.by) end
  if e.body == "Football" and e.zone:match "goal$" and not state.scored then
    score(e.zone == "Red goal" and "blue" or "red", e.by)
  end
end

function on.body_exit(e)
  local bay = tonumber(e.zone:match "^Bay (%d+)")
  if bay and state.bays[bay] == e.body then
    plaza.timer { name = "bay " .. bay, seconds = 1, data = { bay = bay } }
    plaza.timer { name = e.body, seconds = 10, repeats = true, data = { kart = e.body } }
  elseif homes[e.body] == e.zone and e.zone ~= "Stall" then
    plaza.reset { body = e.body }
  end
end

function on.broke(e)
  if e.by then count(e.by, "smashed") end
end

-- A kart knocks down whoever it runs into.
function on.hit(e)
  if not (e.account and e.body:match "^Kart" and e.speed > 5) then return end
  local velocity = plaza.get { body = e.body }.velocity
  plaza.knock { account = e.account, velocity = { 0.7 * velocity[1], 4, 0.7 * velocity[3] } }
end

function on.enter(e)
  if e.zone ~= "Ticket booth" then return end
  plaza.movement { account = e.account, keys = { "ticket" } }
  tell(e.account, "Here is your ticket for the moon room")
end

function on.timer(e)
  if e.name == "kick-off" then
    state.scored = false
    plaza.reset { body = "Football" }
  elseif e.name == "restock" then
    for name, zone in pairs(homes) do
      if zone == "Stall" and not plaza.get { body = name }.holder then plaza.reset { body = name } end
    end
  elseif e.name == "wheel" then
    state.stop = (state.stop + 1) % WHEEL_STOPS
    for i = 0, WHEEL_STOPS do
      plaza.platform { name = i == 0 and "Wheel" or "Gondola " .. i, to_s = 5 * state.stop, speed = 1 }
    end
  elseif e.data.bay then
    park_kart(e.data.bay)
  elseif #plaza.get { body = e.data.kart }.riders == 0 then -- It has been left out on the track.
    plaza.cancel { name = e.name }
    plaza.remove { body = e.data.kart }
    state.races[e.data.kart] = nil
  end
end
