-- Goes before each script, and puts Redis on the simulation's clock, whose milliseconds since 1970 are the last of ARGV.
-- Redis is told that each key expires a thousand years later than it should, and this deletes it when its time has come.
local redis = (function(real)
  local now, LATER, EXPIRIES = tonumber(table.remove(ARGV)), 1000 * 365 * 86400000, "simulation/expiries"

  for _, key in ipairs(real.call("ZRANGEBYSCORE", EXPIRIES, "-inf", now)) do
    local expiry = real.call("PEXPIRETIME", key)
    if expiry >= 0 and expiry - LATER <= now then real.call("DEL", key) end
    real.call("ZREM", EXPIRIES, key)
  end

  local function expiry_in(key, ms)
    real.call("ZADD", EXPIRIES, now + ms, key)
    return string.format("%.0f", now + ms + LATER)
  end

  local unit_ms = { EX = 1000, PX = 1, EXPIRE = 1000, PEXPIRE = 1 }
  local function call(command, key, ...)
    if command == "TIME" then return { string.format("%d", now / 1000), string.format("%d", now % 1000 * 1000) } end
    if unit_ms[command] then return real.call("PEXPIREAT", key, expiry_in(key, ... * unit_ms[command])) end
    local rest = { ... }
    for i, word in ipairs(rest) do
      if command == "SET" and i > 1 and unit_ms[word] then
        rest[i], rest[i + 1] = "PXAT", expiry_in(key, rest[i + 1] * unit_ms[word])
      elseif command == "XADD" and word == "*" then
        rest[i] = string.format("%.0f-*", now)
        break
      end
    end
    return real.call(command, key, unpack(rest))
  end
  return setmetatable({ call = call }, { __index = real })
end)(redis)
