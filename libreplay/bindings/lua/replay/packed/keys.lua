-- Puts a table's keys in the order of their names. The order of `next` differs from one process to another.

local jit = require("jit")
local clear = require("table.clear")
local here = (...):match(".*%.")
local folder = here:match("(.*%.).+%.")
local cache = require(here .. "cache")
local json = require(folder .. "json")
local literals = require(folder .. "literals")
local plain = require(folder .. "plain")

local next, rawget, type = next, rawget, type

local keys = {}

-- A record is a table whose keys are a few strings. Its shape has them in order, and its type as a struct.
---@alias Shape { keys: string[], text: string }
local MOST_FIELDS = 100

---@type fun(fields: string[], field_types: string[]?): string
function keys.struct_text(fields, field_types)
  local members = {}
  for i, key in ipairs(fields) do
    members[i] = json.quoted(literals.of_key(key)) .. ":" .. (field_types and field_types[i] or '"any"')
  end
  return '{"struct":{' .. table.concat(members, ",") .. "}}"
end

-- `by_order` is a tree with a branch for each key, in the order of `next`. Many branches may lead to one shape.
local by_order, by_text, SHAPE = cache.new(), cache.new(), {}

local function new_shape(record)
  local fields = plain.keys_of(record)
  table.sort(fields)
  local text = keys.struct_text(fields)
  by_text[text] = by_text[text] or { keys = fields, text = text }
  cache.count(text)
  return by_text[text]
end

-- Returns nil for a table that is empty, or is no record.
---@type fun(value: table): Shape?
function keys.shape_of(value)
  local node, count = by_order, 0
  for key in next, value do
    count = count + 1
    node = node[key] or count <= MOST_FIELDS and type(key) == "string" and cache.child(node, key)
    if not node then return nil end
  end
  if count == 0 then return nil end
  local shape = node[SHAPE]
  if not shape then
    shape = new_shape(value)
    node[SHAPE] = shape
  end
  return shape
end

-- Any other table is a map. Its keys mostly stay from tick to tick, so an earlier order is mended, not sorted again.
---@alias Order { names: string[], keys: any[], values: any[], known: table<any, boolean> }
local orders, key_names, added, added_keys = cache.new(), cache.new(), {}, {}

-- Fills `added` with the names of the keys that the order lacks, sorted.
local function find_added(order, map, path, depth)
  local known, count = order.known, 0
  for key in next, map do
    if not known[key] then
      if not key_names[key] then
        key_names[key] = plain.name_of(key, path, depth)
        cache.count(key_names[key])
      end
      count = count + 1
      known[key], added[count], added_keys[key_names[key]] = true, key_names[key], key
    end
  end
  if count > 1 then table.sort(added) end
end

-- Takes the value of each key, and drops the keys that went. Returns how many are left.
local function take_values(order, map)
  local names, ordered, values, count, kept = order.names, order.keys, order.values, #order.names, 0
  for i = 1, count do
    local key = ordered[i]
    local value = rawget(map, key)
    if type(value) == "nil" then
      order.known[key] = nil
    else
      kept = kept + 1
      names[kept], ordered[kept], values[kept] = names[i], key, value
    end
  end
  for i = kept + 1, count do names[i], ordered[i], values[i] = nil, nil, nil end
  return kept
end

local function merge_added(order, map, kept)
  local names, ordered, values = order.names, order.keys, order.values
  for i = kept + 1, kept + #added do names[i], ordered[i], values[i] = "", "", "" end
  for i = #added, 1, -1 do
    local name = added[i]
    while kept > 0 and names[kept] > name do
      names[kept + i], ordered[kept + i], values[kept + i] = names[kept], ordered[kept], values[kept]
      kept = kept - 1
    end
    names[kept + i], ordered[kept + i], values[kept + i] = name, added_keys[name], rawget(map, added_keys[name])
    added[i], added_keys[name] = nil, nil
  end
end

local function is_large(map)
  local count = 0
  for _ in next, map do
    count = count + 1
    if count > 32 then return true end
  end
  return false
end

local large_maps = 0

function keys.begin()
  large_maps = 0
  clear(added)
end

-- A large map starts from the order of the one that came at its turn last time. Small ones share one at each depth.
---@type fun(map: table, path: Path, depth: integer): Order
function keys.order_of(map, path, depth)
  local turn = -depth
  if is_large(map) then turn, large_maps = large_maps + 1, large_maps + 1 end
  local order = orders[turn] or { names = {}, keys = {}, values = {}, known = {} }
  orders[turn] = order
  find_added(order, map, path, depth)
  merge_added(order, map, take_values(order, map))
  return order
end

-- A compiled loop over a table's keys cannot be trusted; see plain.lua.
for _, each in ipairs({ keys.shape_of, find_added, is_large, keys.order_of }) do jit.off(each) end

return keys
