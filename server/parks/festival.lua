-- The festival's rules. Visit venues for points, open chests, greet people, and collect the five lucky cards.
-- It takes its venues from the park, so it runs on any. docs/rules.md describes what it uses.

local CARDS = { "fox", "koi", "crane", "lantern", "moon" }
local CHEST_RESPAWN_S = 30
local DAY_S = 86400

plaza.define {
  attributes = {
    ["outfit.6"] = { owner = "server", stored = true }, -- What the festival gives: a festival coat,
    ["outfit.7"] = { owner = "server", stored = true }, -- and the prize.
    expression = { type = "text", owner = "client", choices = { "smile", "blush", "sweat" } },
    cards = "text", -- The kinds that someone holds, for others to stick or swap.
    open = "flag",
    lighting = { type = "text", choices = { "day", "dusk", "neon" } },
    eye = "vector", -- With look_at, a venue's camera viewpoint.
    look_at = "vector",
  },
  actions = { "wave", "dance", "clap" },
  interactions = {
    greet = {},
    open = {},
    stick = {},
    swap = {
      consent = true,
      fields = { give = { type = "text", choices = CARDS }, take = { type = "text", choices = CARDS } },
    },
  },
  requests = { claim_prize = {} },
}

local function today(e) return e.time // DAY_S end

local function draw_cards(count)
  local cards = {}
  for _ = 1, count do
    local card = CARDS[math.random(#CARDS)]
    cards[card] = (cards[card] or 0) + 1
  end
  return cards
end

local function cards_of(account)
  local player, held = plaza.get { account = account }, {}
  for _, card in ipairs(CARDS) do
    if player and player.items and player.items[card] then held[#held + 1] = card end
  end
  return held
end

local function show_cards(account)
  plaza.set { account = account, attributes = { cards = table.concat(cards_of(account), ",") } }
end

-- Each filling has its own key, so it is granted once however many reach for it.
local function fill(chest, e)
  state.chests[chest] = ("chest/%s/%d/%d"):format(chest, e.time, math.random(1 << 30))
  plaza.set { prop = chest, attributes = { open = false } }
end

function on.start(e)
  if e.reloaded then return end
  state.chests, state.visited = {}, {}
  local park = plaza.park {}
  plaza.set { park = true, attributes = { lighting = "dusk" } }
  for _, venue in ipairs(park.venues) do
    local x, y, z = table.unpack(venue.position)
    local door = plaza.venue {
      name = venue.name,
      teleport = true,
      attributes = {
        lighting = venue.name:find("Disco") and "neon" or "dusk",
        eye = { x + 12 * math.sin(venue.yaw), y + 5, z + 12 * math.cos(venue.yaw) },
        look_at = { x, y + 1.5, z },
      },
    }.arrival
    plaza.prop { name = venue.name, model = "props/chest", position = door, yaw = venue.yaw }
    fill(venue.name, e)
  end
  local x, y, z = table.unpack(park.spawn)
  local avenue = { name = "Guide", route = { park.spawn, { x, y, z * 0.4 } }, pause_s = 3 }
  if not pcall(plaza.npc, avenue) then plaza.npc { name = "Guide", route = { park.spawn } } end -- A solid is in the way.
end

function on.join(e)
  state.visited[e.account] = {}
  if e.counters.welcomed then return show_cards(e.account) end
  plaza.grant {
    account = e.account,
    items = draw_cards(3),
    counters = { welcomed = 1 },
    most = { welcomed = 1 },
    attributes = { ["outfit.6"] = "outfits/festival/happi" },
  }
end

function on.leave(e) state.visited[e.account] = nil end

function on.enter(e)
  local visited = state.visited[e.account]
  if not e.venue or visited[e.venue] == today(e) then return end
  visited[e.venue] = today(e)
  local key = ("visit/%d/%s/%s"):format(today(e), e.venue, e.account)
  plaza.grant { account = e.account, counters = { points = 10 }, key = key, keep_s = DAY_S, tag = { venue = e.venue } }
end

local interactions = {}

function interactions.greet(e)
  if e.target.prop then return false, "it does not greet back" end
  local me = { account = e.account }
  plaza.act { account = e.account, name = "bow", target = e.target, face = true, seconds = 1.5, priority = 50 }
  if e.target.npc then plaza.act { npc = e.target.npc, name = "bow", target = me, face = true, seconds = 1.5 } end
end

function interactions.open(e)
  local key = state.chests[e.target.prop or ""]
  if not key then return false, "there is nothing inside" end
  local tag = { chest = e.target.prop }
  plaza.grant { account = e.account, items = draw_cards(2), counters = { points = 50 }, key = key, request = e.request, tag = tag }
end

function interactions.stick(e)
  local held = e.target.account and cards_of(e.target.account) or {}
  if #held == 0 then return false, "they have no lucky card" end
  local card = held[math.random(#held)]
  local key = ("stick/%d/%s"):format(today(e), e.account)
  plaza.grant { account = e.account, items = { [card] = 1 }, key = key, keep_s = DAY_S, request = e.request, tag = { card = card } }
end

function interactions.swap(e)
  local gives, takes = { [e.fields.give] = 1 }, { [e.fields.take] = 1 }
  plaza.swap { account = e.account, with = e.target.account, gives = gives, takes = takes, request = e.request }
end

function on.interaction(e)
  if not e.target then return false, "it has gone" end
  return interactions[e.name](e)
end

function on.request(e)
  local set = {}
  for _, card in ipairs(CARDS) do set[card] = -1 end
  local crown = { ["outfit.7"] = "outfits/festival/crown" }
  plaza.transact {
    changes = { { account = e.account, items = set, counters = { prizes = 1, points = 500 }, attributes = crown } },
    request = e.request,
  }
end

function on.stored(e)
  local args, tag = e.arguments, type(e.tag) == "table" and e.tag or {}
  local spent = e.repeated or e.error == "PLAZA_ERR_CONFLICT"
  if tag.venue then
    local visited = state.visited[args.account]
    if visited and not e.ok then visited[tag.venue] = nil end
    return
  end
  -- After a crash, `state` may be older than the accounts, and still have a filling that has been granted.
  if tag.chest and (e.ok or spent) and state.chests[tag.chest] == args.key then
    state.chests[tag.chest] = nil
    plaza.set { prop = tag.chest, attributes = { open = true } }
    plaza.timer { name = tag.chest, seconds = CHEST_RESPAWN_S }
  end
  if spent and tag.chest then return false, "someone else was quicker" end
  if spent and tag.card then return false, "you have stuck a card today" end
  if not e.ok then return end
  for _, account in ipairs { args.account or args.from or args.changes[1].account, args.with or args.to } do
    show_cards(account)
  end
  if tag.card then return { card = tag.card } end
  if tag.chest then return args.items end
end

function on.timer(e) fill(e.name, e) end
