-- Finds a field in what a game's `state` returns, by a path such as `units[id=7].hp`.

local here = (...):match(".*%.")
local folder = here:match("(.*%.).+%.")
local json = require(folder .. "json")
local literals = require(folder .. "literals")
local plain = require(folder .. "plain")
local structs = require(folder .. "packed.structs")
local writer = require(folder .. "packed.writer")
local peek = require(here .. "peek")
local texts = require(here .. "texts")

-- `work` counts the values that were looked at. `holders` has the objects on the way to the fields that were read, and
-- `parts` has those that are a field or inside one.
---@class PathReader
---@field work integer
---@field holders table
---@field parts table
local paths = { ABSENT = "absent" }
paths.__index = paths

local DEEPEST = 20

---@type fun(): PathReader
function paths.new() return setmetatable({ work = 0, holders = {}, parts = {}, positions = {} }, paths) end

local function mark(set, value)
  local identity = peek.identity_of(writer.is_array(value) and value.elements or value)
  if identity then set[identity] = true end
end

-- Returns the elements of a list, the index of the first, and their number. Returns nil for any other value.
local function elements_of(value)
  if writer.is_array(value) then return value.elements, 0, value.count end
  if type(value) == "cdata" then return peek.length_of(value) and value, 0, peek.length_of(value) end
  if type(value) == "table" then return value, 1, #value end
  return nil
end

local function member_of(value, key)
  if type(value) == "table" then return rawget(value, key) end
  local layout = type(value) == "cdata" and peek.layout_of(value)
  if not (layout and layout.fields and layout.fields[key]) then return nil end
  local meaning = structs.meaning_of(layout.struct_id, key)
  if meaning == false then return nil end
  if type(meaning) == "function" then return meaning(value) end
  local member = peek.index(value, key, true)
  return type(meaning) == "string" and writer.array(member, value[meaning]) or member
end

local function element_of(elements, index)
  if type(elements) == "table" then return rawget(elements, index) end
  return peek.index(elements, index, true)
end

-- As a path spells it, without quotes.
---@type fun(value: any): string?
function paths.id_of(value)
  local id = type(value) == "table" and rawget(value, "id") or peek.index(type(value) == "cdata" and value, "id", true)
  if type(id) == "string" then return id end
  return (type(id) == "number" or type(id) == "cdata") and tonumber(id) and literals.of_number(tonumber(id)) or nil
end

function paths:with_id(value, wanted, rest)
  local elements, first, count = elements_of(value)
  if not elements then return nil end
  -- An element is mostly where it was, or a little nearer to the front.
  local last = self.positions[rest] or 0
  for step = 0, count - 1 do
    local position = (last - step) % count
    local element = element_of(elements, first + position)
    self.work = self.work + 5
    if paths.id_of(element) == wanted then
      self.positions[rest] = position
      return element
    end
  end
  for _, member in next, first == 1 and count == 0 and value or {} do
    self.work = self.work + 5
    if paths.id_of(member) == wanted then return member end
  end
  return nil
end

function paths:follow(value, rest)
  if rest == "" or type(value) == "nil" then return value end
  self.work = self.work + 10
  if type(value) ~= "table" and type(value) ~= "cdata" then return nil end
  mark(self.holders, value)
  local index, after_index = rest:match("^%[(%d+)%](.*)")
  if index then
    local elements, first, count = elements_of(value)
    if not elements or tonumber(index) >= count then return nil end
    return self:follow(element_of(elements, first + index), after_index)
  end
  local id, after_id = rest:match('^%[id="?(.-)"?%](.*)')
  if id then return self:follow(self:with_id(value, id, rest), after_id) end
  -- Escapes are masked, so that only the closing quote ends the name.
  local after_name = rest:gsub("\\.", "__"):match('^%["[^"]*"%]()')
  if after_name then
    local name = json.decode(rest:sub(2, after_name - 2))
    return self:follow(member_of(value, literals.read(name, true)), rest:sub(after_name))
  end
  -- A member's name may itself hold a dot or a bracket.
  for stop in (rest .. "."):gmatch("()[.%[]") do
    local found = self:follow(member_of(value, literals.read(rest:sub(2, stop - 1), true)), rest:sub(stop))
    if stop > 1 and type(found) ~= "nil" then return found end
  end
  return nil
end

-- Returns a copy that JSON can hold.
function paths:copy(value, depth)
  self.work = self.work + 10
  local layout = type(value) == "cdata" and peek.layout_of(value)
  if layout and layout.names then return layout.names[tonumber(value)] or tonumber(value) end
  if layout and (layout.kind == "int" or layout.kind == "float") then
    return value == tonumber(value) and math.abs(tonumber(value)) < 2 ^ 53 and tonumber(value) or value
  end
  if rawequal(value, plain.null) or not (layout or type(value) == "table") then return value end
  if depth > DEEPEST then return "..." end
  mark(self.parts, value)
  local copy, elements, first, count = {}, elements_of(value)
  if first == 1 then
    for key, member in next, value do copy[key] = self:copy(member, depth + 1) end
  elseif elements then
    for i = 1, count do copy[i] = self:copy(element_of(elements, i - 1), depth + 1) end
  else
    for _, field in ipairs(layout.fields or {}) do
      copy[field.name] = self:copy(member_of(value, field.name), depth + 1)
    end
  end
  return copy
end

---@type fun(self: PathReader, value: any): string
function paths:text_of(value) return texts.shortened(json.encode(self:copy(value, 0))) end

---@type fun(self: PathReader, state: any, path: string): string
function paths:text_at(state, path)
  local found = self:follow(state, path:find("^%[") and path or "." .. path)
  if path == "value" and type(state) ~= "table" and type(found) == "nil" then found = state end
  return type(found) == "nil" and paths.ABSENT or self:text_of(found)
end

return paths
