-- Finds the lines that change the requested fields of a state.
--
-- Only `state` knows how a field comes from the game's tables, so it is called after each line that stores something.
-- Once that has used up its budget, it is called after the stores that look as if they concern a field, and ever more
-- rarely after the others. A change is then matched with one of the stores since the last call. Work is counted and
-- not timed, so that a trace is repeatable.

local here = (...):match(".*%.")
local paths = require(here .. "paths")
local peek = require(here .. "peek")

-- `position` is the number of events before it, and `name` is the source of what it stored to.
---@alias Store { frame: integer, position: integer, name: string, key: any, value: any, is_likely: boolean }
---@class Watch
---@field writes { store: Store, path: string, before: string, after: string }[]
local watch = {}
watch.__index = watch

-- A unit of work is about five instructions.
local WORK_FOR_EVERY_STORE, WORK_FOR_LIKELY_STORES, WORK_FOR_EACH_GAP = 6e6, 12e6, 1.2e6
local MOST_PENDING = 200000
local SAMPLE, DEEPEST = 16, 6

local function words_of(text)
  local words = {}
  for word in text:gmatch("[%w_]+") do words[#words + 1] = word end
  return words
end

local SCALARS = { number = true, string = true, boolean = true }

---@type fun(state: (fun(): any), fields: string[], limit: fun(sentence: string)): Watch
function watch.new(state, fields, limit)
  local self = {
    state = state, fields = fields, limit = limit, reader = paths.new(), writes = {}, texts = {}, words = {}, ids = {},
    pending = {}, places = {}, cost = 0, looks = 0, skipped = 0, work = 0, likely_work = 0, gap = 1,
  }
  for _, path in ipairs(fields) do
    for _, word in ipairs(words_of(path)) do self.words[word] = true end
    for id in path:gmatch('%[id="?(.-)"?%]') do self.ids[id] = true end
    for id in path:gmatch("#(%d+)") do self.ids[id] = true end
  end
  return setmetatable(self, watch)
end

-- About how many values two results of `state` do not share.
local function count_copies(a, b, depth)
  if rawequal(a, b) or type(a) ~= "table" or type(b) ~= "table" or depth > DEEPEST then return 1 end
  local total, length = 1, #a
  for i = 1, math.min(length, SAMPLE) do total = total + count_copies(rawget(a, i), rawget(b, i), depth + 1) end
  if length > 0 then return math.floor(total * math.max(length / SAMPLE, 1)) end
  for key, member in next, a do total = total + count_copies(member, rawget(b, key), depth + 1) end
  return total
end

-- Reads the values before the tick. Only here, outside a hook, can the instructions of `state` be counted.
function watch:begin()
  local hook, mask, count = debug.gethook()
  local hundreds = 0
  debug.sethook(function() hundreds = hundreds + 1 end, "", 100)
  pcall(self.state)
  debug.sethook(type(hook) == "function" and hook or nil, mask, count)
  self.least_cost = 20 * hundreds
  self:look()
end

function watch:read()
  local reader, state, texts = self.reader, self.state(), {}
  -- A state may grow, above all in `start`.
  if self.looks < 8 or self.looks % 32 == 0 then self.cost = 4 * count_copies(state, self.state(), 0) end
  self.looks, reader.holders, reader.parts = self.looks + 1, {}, {}
  for _, path in ipairs(self.fields) do texts[path] = reader:text_at(state, path) end
  return texts
end

function watch:look()
  -- In the middle of a tick, the game need not be fit to be shown.
  local ok, texts = pcall(self.read, self)
  self.reader.work = self.reader.work + 50 * #self.fields + math.max(self.cost, self.least_cost or 0)
  if not ok then return false end
  for _, path in ipairs(self.fields) do
    local before, after = self.texts[path], texts[path]
    if after ~= before and #self.pending > 0 and (before or after ~= paths.ABSENT) then
      self:explain(path, before or "", after)
    end
  end
  self.texts, self.pending = texts, {}
  return true
end

function watch:is_likely(owner, key)
  local identity = peek.identity_of(owner)
  if not identity then return false end
  if self.reader.parts[identity] then return true end
  if self.reader.holders[identity] then
    -- A path counts a table's elements from 0.
    local is_index = type(key) == "number" and self.words[tostring(key - 1)]
    return key == nil or is_index or self.words[tostring(key)] or false
  end
  if type(owner) == "table" and type(key) ~= "string" then owner = rawget(owner, key or #owner) or owner end
  return self.ids[paths.id_of(owner)] or false
end

-- Tells of one store. `owner`, `key` and `value` are nil if they are not known.
---@type fun(self: Watch, frame: integer, position: integer, name: string, owner: any, key: any, value: any)
function watch:add(frame, position, name, owner, key, value)
  if not SCALARS[type(key)] then key = nil end
  -- A trace must not keep the game's objects alive.
  if not SCALARS[type(value)] then value = nil end
  local is_likely = self:is_likely(owner, key)
  if not self.places[frame] then
    self.places[frame] = true
    for _, word in ipairs(words_of(name)) do self.is_due = self.is_due or self.words[word] end
  end
  self.is_due = self.is_due or is_likely
  if #self.pending == MOST_PENDING then self.pending = {} end
  table.insert(self.pending,
    { frame = frame, position = position, name = name, key = key, value = value, is_likely = is_likely })
end

-- Call it after the stores of a line.
function watch:check()
  local is_extra = self.skipped + 1 < self.gap
  local is_due = self.is_due and self.likely_work < WORK_FOR_LIKELY_STORES
  self.skipped, self.is_due = self.skipped + 1, false
  if is_extra and not is_due then return end
  local before = self.reader.work
  self:look()
  local budget = is_extra and "likely_work" or "work"
  self[budget], self.skipped = self[budget] + self.reader.work - before, 0
  self.gap = 2 ^ math.floor(math.max(self.work - WORK_FOR_EVERY_STORE, 0) / WORK_FOR_EACH_GAP)
end

function watch:finish()
  if not self:look() then self.limit("The fields were not followed to the end, since `state` raised an error.") end
end

function watch:fit(store, names, after)
  local fit = store.is_likely and 3 or 0
  if store.value ~= nil and self.reader:text_of(store.value) == after then fit = fit + 6 end
  local most = 0
  for word in store.name:gmatch("[%w_]+") do most = math.max(most, names[word] or 0) end
  return fit + math.max(most, 2 * (names[store.key] or 0))
end

function watch:explain(path, before, after)
  local names, last_name = {}, ""
  for word in path:gsub("%b[]", ""):gmatch("[%a_][%w_]*") do names[word], last_name = 1, word end
  names[last_name] = 3
  local pending, best, most, is_certain = self.pending, nil, 0, true
  for _, store in ipairs(pending) do
    local fit = self:fit(store, names, after)
    if fit >= most then best, most = store, fit end
    is_certain = is_certain and store.frame == pending[1].frame
  end
  local obstacle = self.gap == 1 and "`state` raised an error until then" or
    "`state` is too slow to call after each line; let it return the game's own tables"
  if not is_certain and most == 0 then
    return self.limit(("%s changed, but the line was not found: %s."):format(path, obstacle))
  end
  if not is_certain and not (best.is_likely and best == pending[#pending]) then
    self.limit(("Some writes were matched with their lines by name and value only, and others may be missing: %s.")
      :format(obstacle))
  end
  table.insert(self.writes, { store = best, path = path, before = before, after = after })
end

return watch
