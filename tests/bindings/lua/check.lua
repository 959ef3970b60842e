-- The few assertions that these tests need.

local ffi = require("ffi")

local check = {}

local function differs(a, b, path)
  if type(a) == "table" and type(b) == "table" then
    for number, side in ipairs({ a, b }) do
      for key in pairs(side) do
        local is_new = number == 1 or rawget(a, key) == nil
        local found = is_new and differs(a[key], b[key], path .. "." .. tostring(key))
        if found then return found end
      end
    end
    return nil
  end
  local is_same = type(a) == type(b) and (a == b or (a ~= a and b ~= b))
  if is_same and type(a) == "number" and a == 0 then is_same = 1 / a == 1 / b end
  if is_same and type(a) == "cdata" then is_same = ffi.istype(ffi.typeof(a), b) end
  return not is_same and ("%s is %s, not %s"):format(path, tostring(a), tostring(b))
end
-- A compiled loop over a table's keys cannot be trusted; see the binding's plain.lua.
require("jit").off(differs)

function check.same(actual, expected)
  local found = differs(actual, expected, "the value")
  if found then error(found, 2) end
end

function check.contains(text, part)
  if not tostring(text):find(part, 1, true) then error(("%q lacks %q"):format(tostring(text), part), 2) end
end

function check.raises(part, action, ...)
  local ok, problem = pcall(action, ...)
  if ok then error("nothing was raised", 2) end
  check.contains(problem, part)
end

function check.test(name, body)
  local ok, problem = xpcall(body, debug.traceback)
  if not ok then error(name .. ": " .. problem, 0) end
  print("ok: " .. name)
end

return check
