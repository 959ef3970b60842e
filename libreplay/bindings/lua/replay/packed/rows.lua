-- Writes a long list or map of like records as a block, with a loop that is generated for their type.
--
-- Records are alike if they have the same keys, with values of the same types. Whether they are depends on the state
-- alone, and every record is checked in every tick. A block is hashed as its bytes, so a change to these rules or
-- limits makes stored replays diverge.

local ffi = require("ffi")
local jit = require("jit")
local here = (...):match(".*%.")
local buffer = require(here .. "buffer")
local cache = require(here .. "cache")
local keys = require(here .. "keys")
local tally = require(here .. "tally")
local types = require(here .. "types")
local plain = require(here:match("(.*%.).+%.") .. "plain")

local rows = { FEWEST = 64 }

-- A larger record would be too long for one of LuaJIT's traces.
local MOST_VALUES, MOST_LEVELS, LONGEST_ARRAY = 120, 4, 16

-- A table's type has the key and the type of each member. `values` counts the value and all that it holds.
---@alias RowType { text: string, values: integer, keys: any[]?, members: RowType[]? }
local SCALARS = {
  number = { text = '"number"', values = 1 },
  string = { text = '"text"', values = 1 },
  boolean = { text = '"bool"', values = 1 },
}

-- A tree with a branch for a table's shape or length, and then for each member's type. So equal types are one table.
local known = cache.new()

local type_of

local function fill_in(node, value, shape, length, levels)
  local member_keys, members, texts, values = {}, {}, {}, 1
  for i = 1, length do
    member_keys[i] = shape and shape.keys[i] or i
    members[i] = type_of(value[member_keys[i]], levels - 1)
    texts[i], values = members[i].text, values + members[i].values
  end
  node.keys, node.members, node.values = member_keys, members, values
  node.text = shape and keys.struct_text(member_keys, texts) or
    ('{"array":%s,"count":%d}'):format(texts[1] or '"number"', length)
  cache.count(node.text)
end

-- Returns nil for a value that cannot be part of a row.
---@type fun(value: any, levels: integer): RowType?
function type_of(value, levels)
  if type(value) ~= "table" then return SCALARS[type(value)] end
  if levels == 0 or rawequal(value, plain.null) then return nil end
  local shape = keys.shape_of(value)
  local length = shape and #shape.keys or plain.list_length(value)
  if not shape and not (length and length <= LONGEST_ARRAY) then return nil end
  local node, first = cache.child(known, shape or length), nil
  for i = 1, length do
    local member = type_of(value[shape and shape.keys[i] or i], levels - 1)
    first = first or member
    if not member or (not shape and member ~= first) then return nil end
    node = cache.child(node, member)
  end
  if not node.text then fill_in(node, value, shape, length, levels) end
  return node.values <= MOST_VALUES and node or nil
end

-- The loop returns the place after the rows, or nil at a value of another type. It lists each table for the tally.
-- It only notes the places of booleans: true and false need a trace each, which would double the traces for each field.
local LOOP = [[
local type, rawget, rawequal, cast, NUMBER, room, put_text, put_string, is_proxy, null, tables, places, keys = ...
return function(rows, names, first, last, at, refuses_proxies)
  for i = first, last do
    if names then at = put_text(at, names[i]) end
    local v0, t, b, to = rows[i], (i - first) * %d, (i - first) * %d, room(at, %d)
    %s
    at = at + %d
  end
  return at
end]]
local TABLE = "if type(V) ~= 'table' or rawequal(V, null) or refuses_proxies and is_proxy(V, %s) then return end " ..
  "tables[t + %d] = V"
local NUMBER = "if type(V) ~= 'number' or V - V ~= 0 then return end cast(NUMBER, to + %d)[0] = V"
local STRING = "if type(V) ~= 'string' then return end at = put_string(at + %d, V) to = room(at, %d)"

local tables, places = tally.tables, {}

local function writer_of(row)
  local writer = { tables = 0, keys = 0, flags = {} }
  local lines, key_list, offset, most_bytes = {}, {}, 0, 8 * row.values
  local function add(node, level)
    local function line(text, ...) lines[#lines + 1] = text:format(...):gsub("V", "v" .. level) end
    if node == SCALARS.number then
      line(NUMBER, offset)
      offset = offset + 8
    elseif node == SCALARS.string then
      line(STRING, offset, most_bytes)
      offset = 0
    else
      writer.tables, writer.keys = writer.tables + 1, writer.keys + #node.keys
      line(TABLE, tostring(#node.keys == 0), writer.tables)
      local number = writer.tables
      for i, member in ipairs(node.members) do
        if member == SCALARS.boolean then
          table.insert(writer.flags, { table = number, key = node.keys[i] })
          line("places[b + %d] = at + %d", #writer.flags, offset)
          offset = offset + 1
        else
          -- With a constant key, a trace would fit only the tables whose keys were added in one order.
          table.insert(key_list, node.keys[i])
          line("do local v%d = rawget(V, keys[%d])", level + 1, #key_list)
          add(member, level + 1)
          line("end")
        end
      end
    end
  end
  add(row, 0)
  local source = LOOP:format(writer.tables, #writer.flags, most_bytes, table.concat(lines, "\n"), offset)
  writer.loop = assert(loadstring(source, "=replay rows"))(type, rawget, rawequal, ffi.cast, ffi.typeof("double*"),
    buffer.room, buffer.put_text, buffer.put_string, plain.is_proxy, plain.null, tables, places, key_list)
  writer.list_text, writer.map_text = '{"list":' .. row.text .. "}", '{"map":' .. row.text .. ',"key":"text"}'
  cache.count(source)
  return writer
end

local function put_flags(writer, number, count)
  local flag, table_count, flag_count = writer.flags[number], writer.tables, #writer.flags
  local key, owner = flag.key, flag.table
  for row = 0, count - 1 do
    local value = rawget(tables[row * table_count + owner], key)
    if type(value) ~= "boolean" then return false end
    buffer.put_byte(places[row * flag_count + number], value and 1 or 0)
  end
  return true
end

-- Writes `values` with their tag, as a map if they have `names`. Returns the place after them, or nil if they are not
-- alike.
---@type fun(start: integer, values: any[], names: string[]?, count: integer, path: Path, depth: integer): integer?
function rows.put(start, values, names, count, path, depth)
  if depth + MOST_LEVELS >= plain.DEEPEST then return nil end
  local row = type_of(values[1], MOST_LEVELS)
  -- A ragged list mostly shows at once. LuaJIT would give up on a loop that always ends early.
  for i = 2, 4 do
    if not row or type_of(values[i], MOST_LEVELS) ~= row then return nil end
  end
  row.writer = row.writer or writer_of(row)
  local writer, at = row.writer, start + 16
  local batch = math.min(256, math.floor(tally.MOST_TABLES / writer.tables))
  for first = 1, count, batch do
    local size = math.min(batch, count - first + 1)
    at = writer.loop(values, names, first, first + size - 1, at, path.refuses_proxies)
    -- Each record has all the keys of its type, so one more key would show in the sum.
    if not at or tally.keys(size * writer.tables) ~= size * writer.keys then return nil end
    for number = 1, #writer.flags do
      if not put_flags(writer, number, size) then return nil end
    end
  end
  buffer.put_word(start + 12, count)
  return buffer.end_block(start, types.tag_of(names and writer.map_text or writer.list_text), at)
end

for _, each in ipairs({ type_of, fill_in, rows.put }) do jit.off(each) end

return rows
