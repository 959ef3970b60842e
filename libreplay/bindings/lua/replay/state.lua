-- A state as the bytes that the library takes, and back.

local folder = (...):match(".*%.")
local json = require(folder .. "json")
local writer = require(folder .. "packed.writer")

local state = {}

local MOST_SMALL_VALUES = 32

-- Returns what is left of `budget` after the members of a table, or -1 if it may hold a list of records or FFI data.
local function left_after(value, budget)
  local left = budget
  for key, member in next, value do
    local kind = type(member)
    left = left - 1
    if left < 0 or kind == "cdata" or (kind == "table" and type(key) ~= "string") then return -1 end
    if kind == "table" then left = left_after(member, left) end
  end
  return left < budget and left or -1
end
-- A compiled loop over a table's keys cannot be trusted; see plain.lua.
require("jit").off(left_after)

-- A small state with no lists of records stays text, since a packed one gets history by default. Returns a string or a
-- pointer, which is valid until the next call, and the size. `what` names the state in an error.
---@type fun(value: any, what: string, refuses_proxies: boolean?): string|ffi.cdata*, integer
function state.encode(value, what, refuses_proxies)
  if type(value) == "cdata" or (type(value) == "table" and left_after(value, MOST_SMALL_VALUES) < 0) then
    return writer.encode(value, what, refuses_proxies)
  end
  local text = json.encode(value, what, refuses_proxies)
  return text, #text
end

-- The library gives every state back as text.
---@type fun(text: string): any
function state.decode(text) return json.decode(text, true) end

return state
