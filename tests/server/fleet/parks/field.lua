-- Keeps a diary of what it hears, which a client can ask for.
plaza.define {
  attributes = { mood = { type = "text", owner = "client" }, open = "flag" },
  requests = { ask = { fields = { what = "text" } } },
}

local function note(word) state.diary = state.diary .. word .. " " end

function on.start(e)
  if e.reloaded then return note("again") end
  state.diary = ""
  plaza.prop { name = "chest", position = { 3, 0, 3 }, attributes = { open = false } }
  plaza.npc { name = "Guide", route = { { 0, 0, 9 }, { 9, 0, 9 } } }
  plaza.venue { name = "Lawn", capacity = 77 }
end

function on.join(e) note(e.moving and "arrive" or "join") end
function on.leave(e) note(e.moving and "depart" or "leave") end
function on.enter() note("in") end
function on.exit() note("out") end
function on.timer(e) note(e.data) end

function on.request(e)
  local what = e.fields.what
  if what == "diary" then return { diary = state.diary } end
  if what == "coin" then plaza.grant { account = e.account, items = { coin = 1 }, request = e.request } end
  if what == "portal" then assert(plaza.portal { account = e.account, park = "Cave" }) end
  if what == "keep a function" then state.note = note end
  for i = 1, what == "hoard" and 5 or 0 do state[i] = tostring(i):rep(900000) end
  for i = 1, what == "check the hoard" and 5 or 0 do assert(state[i] == tostring(i):rep(900000)) end
  if what == "open" then
    plaza.set { prop = "chest", attributes = { open = true } }
    plaza.timer { name = "bell", seconds = 4, data = "ring" }
  end
end
