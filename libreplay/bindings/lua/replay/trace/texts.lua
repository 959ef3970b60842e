-- Short texts of a game's values. Equal values have equal texts in every process.

local bit = require("bit")
local here = (...):match(".*%.")
local folder = here:match("(.*%.).+%.")
local literals = require(folder .. "literals")
local peek = require(here .. "peek")

local texts = {}

local LONGEST = 80
-- How many of a table's members count, by its depth in the value.
local MOST_MEMBERS = { [0] = 24, 8, 0 }

-- A checksum stands for the part that is cut off.
---@type fun(text: string): string
function texts.shortened(text)
  if #text <= LONGEST then return text end
  local sum = 0
  for i = 1, #text do sum = bit.tobit(sum * 31 + text:byte(i)) end
  return text:sub(1, LONGEST - 13):gsub("[\192-\255][\128-\191]*$", "") .. "... #" .. bit.tohex(sum)
end

local text_of

local function of_list(read, first, count, depth)
  local parts, most = {}, MOST_MEMBERS[depth]
  for i = 1, math.min(count, most) do parts[i] = text_of(read(first + i - 1), depth + 1) end
  if count > most then parts[#parts + 1] = ("... %d in all"):format(count) end
  if count > most and depth == 0 then parts[#parts + 1] = "the last " .. text_of(read(first + count - 1), 1) end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- The order of a table's keys differs between processes, so a text needs all of them or none.
local function of_members(value, depth)
  local count, most = 0, 2 * MOST_MEMBERS[depth]
  for _ in next, value do
    count = count + 1
    if count > most then return "{...}" end
  end
  local parts = {}
  for key, member in next, value do
    local name = type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. text_of(key, depth + 1) .. "]"
    -- What an object holds in other tables shows at the lines that store it.
    local is_shown = type(member) ~= "function" and (type(member) ~= "table" or not debug.getmetatable(value))
    if is_shown then parts[#parts + 1] = name .. "=" .. text_of(member, depth + 1) end
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function of_table(value, depth)
  local id = rawget(value, "id")
  if type(id) == "number" or type(id) == "string" then return "{id=" .. text_of(id, depth) .. "}" end
  if depth >= #MOST_MEMBERS then return "{...}" end
  if type(rawget(value, 1)) == "nil" then return of_members(value, depth) end
  -- `#` may give any border of a table with holes, but gives the same in every process.
  return of_list(function(i) return rawget(value, i) end, 1, #value, depth)
end

local function of_cdata(value, depth)
  local layout = peek.layout_of(value)
  if layout.kind == "pointer" then return peek.identity_of(value) == 0 and "NULL" or "pointer" end
  if layout.names then return layout.names[tonumber(value)] or text_of(tonumber(value)) end
  if layout.kind == "int" or layout.kind == "float" then
    return (literals.of_integer(value) or "#" .. text_of(tonumber(value))):sub(2)
  end
  if not peek.identity_of(value) or depth >= #MOST_MEMBERS then return "cdata" end
  if layout.kind == "array" then
    return of_list(function(i) return peek.index(value, i) end, 0, peek.length_of(value) or 0, depth)
  end
  local members = {}
  for _, field in ipairs(layout.fields) do
    if not field.is_shared then members[field.name] = peek.index(value, field.name) end
  end
  return of_table(members, depth)
end

function text_of(value, depth)
  local kind = type(value)
  if kind == "number" then return (literals.of_number(value):gsub("^#", "")) end
  if kind == "string" then return '"' .. literals.of_string(value):gsub(": 0x%x+", ": ...") .. '"' end
  if kind == "table" then return of_table(value, depth) end
  if kind == "cdata" then return of_cdata(value, depth) end
  return kind == "boolean" and tostring(value) or kind
end

---@type fun(value: any): string
function texts.of(value) return texts.shortened(text_of(value, 0)) end

return texts
