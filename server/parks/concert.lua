-- The rules of `plaza-load --scenario concert`: everyone sees whoever is called "performer001".
-- Anyone may choose a name, so a real park names its performers by their accounts.

function on.join(e)
  if e.attributes.name ~= "performer001" then return end
  state.performer = e.account
  plaza.feature { account = e.account }
end

function on.leave(e)
  if e.account == state.performer then plaza.feature { account = e.account, off = true } end
end
