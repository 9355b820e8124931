-- Each swap also counts itself in both accounts, so an audit can tell how many are stored.
plaza.define { interactions = { swap = { consent = true, fields = { give = "text", take = "text" } } } }

function on.interaction(e)
  if not e.target then return false, "the other has gone" end
  local give, take = e.fields.give, e.fields.take
  plaza.transact {
    changes = {
      { account = e.account, items = { [give] = -1, [take] = 1 }, counters = { swaps = 1 } },
      { account = e.target.account, items = { [give] = 1, [take] = -1 }, counters = { swaps = 1 } },
    },
    request = e.request,
  }
end
