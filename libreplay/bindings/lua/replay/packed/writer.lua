-- Writes a state in the packed form (formats/packed.md). It stands for the same JSON that json.lua writes.
--
-- The walk over the tables is interpreted, since it needs `next`, and the FFI is slow unless it is compiled. So the
-- walk only lists what is to be written on a tape, and one compiled loop writes that.

local jit = require("jit")
local here = (...):match(".*%.")
local folder = here:match("(.*%.).+%.")
local buffer = require(here .. "buffer")
local cache = require(here .. "cache")
local keys = require(here .. "keys")
local ragged = require(here .. "ragged")
local rows = require(here .. "rows")
local structs = require(here .. "structs")
local tally = require(here .. "tally")
local types = require(here .. "types")
local literals = require(folder .. "literals")
local plain = require(folder .. "plain")

local type, getmetatable = type, getmetatable
local put_word, put_text, put_scalar = buffer.put_word, buffer.put_text, buffer.put_scalar
local shape_of, tags = keys.shape_of, types.tags

local writer = {}

local MAGIC, HEADER_BYTES = "\255pk1", 8
-- Past this, records of further shapes are written as maps. Tables that are sets could have a shape each.
local MOST_TYPES = 256

-- The tape holds numbers, strings and booleans, and these marks. Each is followed by what it marks.
local tape, WORD, TEXT = {}, {}, {}

local function put_item(at, i)
  local item = tape[i]
  if type(item) ~= "table" then return put_scalar(at, item), i + 1 end
  if item == WORD then return put_word(at, tape[i + 1]), i + 2 end
  return put_text(at, tape[i + 1]), i + 2
end

local function put_long_tape(at, length)
  local i = 1
  while i <= length do at, i = put_item(at, i) end
  return at
end

-- Where the tape's first item goes, and the way to the value at hand.
local place, path = 0, {}

local function flush(length)
  local at, i = place, 1
  -- LuaJIT gives up for good on a loop that often ends at once.
  if length > 16 then return put_long_tape(at, length) end
  while i <= length do at, i = put_item(at, i) end
  return at
end

local Array = {}

-- Stands in a state for the first `count` elements of an FFI array, or at a pointer.
---@type fun(elements: ffi.cdata*, count: integer): table
function writer.array(elements, count)
  if type(elements) ~= "cdata" or not tonumber(count) then
    error("replay: array takes an FFI array or pointer, then a count", 2)
  end
  return setmetatable({ elements = elements, count = tonumber(count) }, Array)
end

---@type fun(value: any): boolean
function writer.is_array(value) return debug.getmetatable(value) == Array end

-- These append a value to the `n` items on the tape, and return their new number.
local add, add_table

-- Writes a value at once, when the tape is empty.
local function put(at, value, depth)
  local kind = type(value)
  if kind == "number" or kind == "string" or kind == "boolean" then return put_scalar(at, value) end
  if kind == "nil" then return put_word(at, types.NULL) end
  place = at
  return flush(add(value, 0, depth))
end

local function add_cdata(value, count, n, depth)
  place = structs.put(flush(n), value, count, path, depth, put)
  return 0
end

-- `order` is given for a map, whose values these are.
local function add_range(values, first, last, order, n, depth)
  local items, names = tape, order and order.names
  for i = first, last do
    if names then items[n + 1], items[n + 2], n = TEXT, names[i], n + 2 end
    local value = values[i]
    local kind = type(value)
    if kind == "number" then
      n = n + 1
      items[n] = value
    else
      path[depth + 1] = i
      if order then path[depth + 1] = order.keys[i] end
      n = (kind == "table" and add_table or add)(value, n, depth + 1)
    end
  end
  return n
end

-- Writes a long list or map of tables that are not alike. It is a block too, which is quicker to hash.
local function put_ragged(start, values, count, order, depth)
  local at, first, misses = put_word(start + 12, count), 1, 0
  while first <= count do
    local last, type_count = count, types.count()
    -- If the compiled loop stops often, the rest is walked in one go. It also stops at the first use of each type.
    if misses <= 4 + first / 8 and ragged.can_put(depth) then
      at, first = ragged.put(at, values, order and order.names, first, count, path)
      last = math.min(first, count)
    end
    place = at
    at, first = flush(add_range(values, first, last, order, 0, depth)), last + 1
    if types.count() == type_count then misses = misses + 1 end
  end
  return buffer.end_block(start, order and types.MAP or types.LIST, at)
end

local function add_elements(values, count, order, n, depth)
  if count >= rows.FEWEST and type(values[1]) == "table" then
    local start = flush(n)
    place = rows.put(start, values, order and order.names, count, path, depth) or
      put_ragged(start, values, count, order, depth)
    return 0
  end
  tape[n + 1], tape[n + 2], tape[n + 3], tape[n + 4] = WORD, order and types.MAP or types.LIST, WORD, count
  return add_range(values, 1, count, order, n + 4, depth)
end

local function list_length(value)
  local length = #value
  if length >= rows.FEWEST and tally.is_list(value, length) then return length end
  return plain.list_length(value)
end

function add_table(value, n, depth)
  local meta, shape = getmetatable(value), shape_of(value)
  local length = not shape and list_length(value)
  if meta ~= nil or depth >= plain.SHALLOW then
    if rawequal(meta, Array) then return add_cdata(value.elements, value.count, n, depth) end
    if rawequal(value, plain.null) then return add(nil, n, depth) end
    plain.enter(value, length == 0, path, depth)
  end
  if length then return add_elements(value, length, nil, n, depth) end
  local tag = shape and (tags[shape.text] or types.count() < MOST_TYPES and types.tag_of(shape.text))
  if not tag then
    local order = keys.order_of(value, path, depth)
    return add_elements(order.values, #order.names, order, n, depth)
  end
  local items, fields = tape, shape.keys
  items[n + 1], items[n + 2] = WORD, tag
  n = n + 2
  for i = 1, #fields do
    local member = value[fields[i]]
    local kind = type(member)
    if kind == "number" or kind == "string" or kind == "boolean" then
      n = n + 1
      items[n] = member
    else
      path[depth + 1] = fields[i]
      n = (kind == "table" and add_table or add)(member, n, depth + 1)
    end
  end
  return n
end

function add(value, n, depth)
  local kind = type(value)
  if kind == "table" then return add_table(value, n, depth) end
  if kind == "number" or kind == "string" or kind == "boolean" then
    tape[n + 1] = value
    return n + 1
  elseif kind == "nil" then
    tape[n + 1], tape[n + 2] = WORD, types.NULL
    return n + 2
  end
  if kind ~= "cdata" then plain.refuse_value(value, path, depth) end
  local text = literals.of_integer(value)
  if not text then return add_cdata(value, nil, n, depth) end
  tape[n + 1], tape[n + 2], tape[n + 3], tape[n + 4] = WORD, types.TEXT, TEXT, text
  return n + 4
end

local is_unfinished = false

-- Returns a pointer to the packed value, which is valid until the next call, and its size. `what` names the value in
-- an error.
---@type fun(value: any, what: string, refuses_proxies: boolean?): ffi.cdata*, integer
function writer.encode(value, what, refuses_proxies)
  -- An error may have left an order half mended. Strings and keys that never come again must not pile up.
  if is_unfinished or cache.bytes() > 2 ^ 22 + 32 * buffer.capacity() then cache.forget() end
  is_unfinished, path[0], path.root, path.refuses_proxies = true, what, value, refuses_proxies
  types.begin()
  keys.begin()
  local stop = put(HEADER_BYTES, value, 0)
  put_word(buffer.put_bytes(0, MAGIC), stop - HEADER_BYTES)
  local size = buffer.put_bytes(stop, types.text())
  is_unfinished, path.root = false, false
  return buffer.room(0, size), size
end

for _, each in ipairs({ flush, add_cdata, add_range, put_ragged, add_elements, list_length, add_table, add }) do
  jit.off(each)
end
jit.off(writer.encode)

return writer
