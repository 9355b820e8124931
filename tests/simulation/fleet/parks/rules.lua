-- The rules of both parks. Each person mints three coins of their own name, once.
plaza.define {
  reach = 50,
  interactions = { swap = { consent = true, timeout_s = 3, fields = { give = "text", take = "text" } } },
  requests = { travel = { fields = { park = "text", code = "text", friend = "text" } }, count = {} },
}

function on.join(e)
  plaza.grant { account = e.account, items = { [e.attributes.name] = 3 }, counters = { minted = 1 }, most = { minted = 1 } }
end

function on.interaction(e)
  local give, take = e.fields.give, e.fields.take
  if not e.target or give == take then return false end
  plaza.transact { request = e.request, changes = {
    { account = e.account, items = { [give] = -1, [take] = 1 }, counters = { swaps = 1 } },
    { account = e.target.account, items = { [give] = 1, [take] = -1 }, counters = { swaps = 1 } },
  } }
end

local function unless_empty(text) return text ~= "" and text or nil end

function on.request(e)
  if e.name == "count" then
    state.count = (state.count or 0) + 1
    return { count = state.count }
  end
  local way = e.fields
  plaza.portal { account = e.account, park = way.park, room_code = unless_empty(way.code), friend = unless_empty(way.friend) }
end
