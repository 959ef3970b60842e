-- Writes the elements of a long list or map whose records differ, in one compiled loop.
--
-- The bytes are those that writer.lua would write. The loop stops at an element with anything but records, lists and
-- scalars, and leaves that one to writer.lua.

local jit = require("jit")
local here = (...):match(".*%.")
local buffer = require(here .. "buffer")
local cache = require(here .. "cache")
local keys = require(here .. "keys")
local rows = require(here .. "rows")
local tally = require(here .. "tally")
local types = require(here .. "types")
local plain = require(here:match("(.*%.).+%.") .. "plain")

local rawget, type, put_word, tags = rawget, type, buffer.put_word, types.tags

local ragged = {}

local MOST_LEVELS, STOPPED = 8, -1
-- Where the loop goes on in each table above the one at hand.
local owners, field_lists, indexes, lengths, ends = {}, {}, {}, {}, {}

-- By a fingerprint, the shape of the first table that had it, or false. It is a guess, but has as many keys as any
-- table with that fingerprint. So it is right if the table has each of them.
local shapes = cache.new()
-- The table whose fingerprint was not there.
local unknown = { key = 0.5, value = false }

-- Returns a table's tag, its fields if it is a record, its length, and the end of its array part; or else nothing.
local function identify(value, turn)
  local fingerprint, array_end = tally.fingerprint(value, turn)
  if fingerprint == 0 then
    if rawequal(value, plain.null) or type(rawget(value, 0)) ~= "nil" then return end
    if #value >= rows.FEWEST and type(rawget(value, 1)) == "table" then return end
    return types.LIST, false, #value, array_end
  end
  if not fingerprint or array_end > 0 then return end
  -- A whole number could give `shapes` an array part, and LuaJIT would then not compile this.
  local shape = shapes[fingerprint + 0.5]
  if shape then return tags[shape.text], shape.keys, #shape.keys, 0 end
  if shape == nil then unknown.key, unknown.value = fingerprint + 0.5, value end
end

-- LuaJIT gives up for good on a path that often leaves the loop. So the loop starts in an empty table, and after it
-- has stopped it takes one more turn.
local function put_known(at, values, names, first, count, path)
  owners[1], field_lists[1], indexes[1], lengths[1], ends[1] = values, false, first, count, 0
  local start, level, turn, owner, fields, i, length, array_end = at, 1, 0, values, false, 1, 0, 0
  while true do
    if level == STOPPED then return start, first end
    if i <= length then
      if level == 0 then start, first, at = at, i, names and buffer.put_text(at, names[i]) or at end
      local value = rawget(owner, fields and fields[i] or i)
      local kind = type(value)
      i = i + 1
      if kind == "number" or kind == "string" or kind == "boolean" then
        at = buffer.put_scalar(at, value)
      elseif kind ~= "table" or level == MOST_LEVELS then
        level = STOPPED
      else
        level, turn = level + 1, turn + 1
        owners[level], field_lists[level], indexes[level] = owner, fields, i
        lengths[level], ends[level] = length, array_end
        local tag, its_fields, its_length, its_end = identify(value, turn)
        if not tag or path.refuses_proxies and plain.is_proxy(value, its_length == 0) then
          level = STOPPED
        else
          owner, fields, i, length, array_end, at = value, its_fields, 1, its_length, its_end, put_word(at, tag)
          if not fields then at = put_word(at, length) end
        end
      end
    elseif i < array_end then
      -- A table with holes may have values past its length.
      if type(rawget(owner, i)) ~= "nil" then level = STOPPED end
      i = i + 1
    elseif level > 0 then
      owner, fields, i = owners[level], field_lists[level], indexes[level]
      length, array_end, level = lengths[level], ends[level], level - 1
    else
      start, first, level = at, count + 1, STOPPED
    end
  end
end

---@type fun(depth: integer): boolean
function ragged.can_put(depth) return tally.is_in_place and jit.status() and depth + MOST_LEVELS < plain.DEEPEST end
jit.off(ragged.can_put)

-- Writes `values` from `first` to `count`. Returns the place after what was written, and the index of the next value.
---@type fun(at: integer, values: any[], names: string[]?, first: integer, count: integer, path: Path): integer, integer
function ragged.put(at, values, names, first, count, path)
  while true do
    unknown.value = false
    at, first = put_known(at, values, names, first, count, path)
    if not unknown.value then return at, first end
    shapes[unknown.key] = keys.shape_of(unknown.value) or false
    cache.count()
  end
end
jit.off(ragged.put)

return ragged
