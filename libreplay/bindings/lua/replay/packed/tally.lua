-- Counts the keys of many tables, to prove that no record has a key that its shape lacks.
--
-- `next` cannot be compiled safely (see plain.lua), and interpreted it takes five times as long as writing a record.
-- So where LuaJIT's tables have the layout that is declared here, their slots are counted in place. They are only read.

local ffi = require("ffi")
local bit = require("bit")
local jit = require("jit")
local new_table = require("table.new")

local cast, next, band, bor, rshift, tobit = ffi.cast, next, bit.band, bit.bor, bit.rshift, bit.tobit

local tally = { MOST_TABLES = 1024 }

-- The caller puts the tables here. It has room for all, so they stay in its array part.
local tables = new_table(tally.MOST_TABLES + 1, 0)
tally.tables = tables

---@type fun(count: integer): integer
function tally.by_next(count)
  local total = 0
  for i = 1, count do
    for _ in next, tables[i] do total = total + 1 end
  end
  return total
end
jit.off(tally.by_next)

-- A value is two words, and the top 17 bits are its type, which is all ones for nil. A node starts with its value.
local TABLE = ffi.typeof([[const struct {
  uint64_t chain; uint8_t marks, type; int64_t array, grey, metatable, nodes; int32_t array_size, last_node;
}*]])
local BYTES, WORDS, VALUES = ffi.typeof("uint8_t*"), ffi.typeof("int32_t*"), ffi.typeof("int64_t*")
local TABLE_TYPE, VALUE_BYTES, NODE_BYTES = 11, 8, 24

local function table_of(value) return cast(TABLE, tonumber(("%p"):format(value))) end

-- These count nils. `tobit` spares each sum a check for overflow.
local function nils_1(words, at) return (rshift(rshift(words[at + 1], 15) + 1, 17)) end
local function nils_2(words, at) return (tobit(nils_1(words, at) + nils_1(words, at + 6))) end
local function nils_4(words, at) return (tobit(nils_2(words, at) + nils_2(words, at + 12))) end
local function nils_8(words, at) return (tobit(nils_4(words, at) + nils_4(words, at + 24))) end

-- A loop takes an address as a number, since a pointer that enters one is allocated.
local function filled_slots(address, count, stride)
  local nils = 0
  for i = 0, count - 1 do nils = tobit(nils + nils_1(cast(WORDS, cast(BYTES, address) + i * stride), 0)) end
  return count - nils
end

-- The number of nodes is a power of two.
local function filled_nodes(nodes, count)
  local words = cast(WORDS, nodes)
  if count == 16 then return 16 - nils_8(words, 0) - nils_8(words, 48) end
  if count == 8 then return 8 - nils_8(words, 0) end
  if count == 4 then return 4 - nils_4(words, 0) end
  if count == 2 then return 2 - nils_2(words, 0) end
  if count == 1 then return 1 - nils_1(words, 0) end
  return (filled_slots(tonumber(nodes), count, NODE_BYTES))
end

-- The address of the array part of `tables`.
local listed

local function address_of_listed(i) return band(cast(VALUES, listed)[i], 0x7fffffffffffLL) end

local function in_place(count)
  local total = 0
  for i = 1, count do
    local each = cast(TABLE, address_of_listed(i))
    local array, array_size = tonumber(each.array), each.array_size
    total = total + filled_nodes(each.nodes, each.last_node + 1)
    if array_size > 0 then total = total + filled_slots(array, array_size, VALUE_BYTES) end
  end
  return total
end

-- These add up a number for each key in use. Its low byte is 1, and the rest is made from the key's address.
local function mix_1(words, at)
  local key = words[at + 2]
  return (band(bor(bit.lshift(bit.rol(key, rshift(key, 3)) + key, 8), 1), nils_1(words, at) - 1))
end
local function mix_2(words, at) return (tobit(mix_1(words, at) + mix_1(words, at + 6))) end
local function mix_4(words, at) return (tobit(mix_2(words, at) + mix_2(words, at + 12))) end
local function mix_8(words, at) return (tobit(mix_4(words, at) + mix_4(words, at + 24))) end
local function mix_16(words, at) return (tobit(mix_8(words, at) + mix_8(words, at + 48))) end
local function mix_32(words, at) return (tobit(mix_16(words, at) + mix_16(words, at + 96))) end
local MIXERS = { mix_1, mix_2, [4] = mix_4, [8] = mix_8, [16] = mix_16, [32] = mix_32 }

-- Returns a fingerprint of the keys outside a table's array part, or nil if it has room for too many; and the size of
-- the array part, which starts at the key 0. The fingerprint's low byte counts the keys, and it is 0 if there are none.
-- `turn` must differ from the last call's, or compiled code could reuse the address that it read then.
---@type fun(value: table, turn: integer): integer?, integer
function tally.fingerprint(value, turn)
  local slot = band(turn, 255) + 1
  tables[slot] = value
  local each = cast(TABLE, address_of_listed(slot))
  local mix = MIXERS[each.last_node + 1]
  return mix and mix(cast(WORDS, each.nodes), 0), each.array_size
end

-- No pointer is followed until the sizes beside it have been found where they should be.
local function has_known_layout()
  if not (ffi.abi("gc64") and ffi.abi("le") and jit.version:find("^LuaJIT 2%.1")) then return false end
  local meta = {}
  local probe = setmetatable(new_table(5, 16), meta)
  local seen = table_of(probe)
  if seen.type ~= TABLE_TYPE or seen.array_size ~= 6 or seen.last_node ~= 15 or
      seen.metatable ~= cast("int64_t", table_of(meta)) then
    return false
  end
  probe[0], probe[2], probe.a, probe.b, probe.c, probe[0.5] = false, 0 / 0, false, meta, "gone", -1
  probe.c, tables[1], listed = nil, probe, tonumber(table_of(tables).array)
  return table_of(tables).array_size > tally.MOST_TABLES and filled_nodes(seen.nodes, 16) == 3 and
    filled_slots(tonumber(seen.array), 6, VALUE_BYTES) == 2 and
    address_of_listed(1) == cast("int64_t", seen) and in_place(1) == 5
end
tally.is_in_place = has_known_layout()

-- Returns how many keys the first `count` of `tally.tables` have together.
---@type fun(count: integer): integer
function tally.keys(count) return (tally.is_in_place and jit.status() and in_place or tally.by_next)(count) end
jit.off(tally.keys)

local function has_no_holes(list, length)
  for i = 1, length do
    if type(rawget(list, i)) == "nil" then return false end
  end
  return true
end

-- Whether a table's keys are 1 to `length`.
---@type fun(value: table, length: integer): boolean
function tally.is_list(value, length)
  tables[1] = value
  return tally.keys(1) == length and has_no_holes(value, length)
end
jit.off(tally.is_list)

return tally
