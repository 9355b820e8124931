-- The rules of the recordings. They depend on these, so only add to them.

plaza.define {
  attributes = { mood = { type = "text", owner = "client" } },
  requests = { order = { fields = { dish = "text", count = "integer" } } },
}

function on.start() plaza.prop { name = "Pot", model = "props/pot", position = { 1, 0, 5 } } end

function on.request(e)
  if e.fields.dish ~= "noodles" then return false, "sold out" end
  plaza.grant { account = e.account, items = { noodles = e.fields.count }, request = e.request }
  plaza.notify { account = e.account, name = "steam", fields = { hot = true } }
  return { price = 2.5 }
end
