-- A running call of one of the game's functions.
--
-- A line's values are listed when they arise. So a line that calls the game's code has an event with the arguments
-- before the callee's lines, and one with what it stored after them.

local here = (...):match(".*%.")
local peek = require(here .. "peek")
local texts = require(here .. "texts")

local getlocal = debug.getlocal

-- A method's `level` is that of the call for debug.getlocal, as the method itself would give it.
---@class Activation
---@field place integer The frame of its current line.
local activation = {}
activation.__index = activation

local TEMPORARY = "(*temporary)"

local function is_same(a, b)
  if rawequal(a, b) then return true end
  return type(a) == "number" and type(b) == "number" and a ~= a and b ~= b
end

---@type fun(events: Events, watch: Watch?, func: function, known: Function, caller: Activation?): Activation
function activation.new(events, watch, func, known, caller)
  local self = setmetatable({
    events = events, watch = watch, func = func, known = known, caller = caller, names = {}, values = {}, count = 0,
    places = events:places_of(caller and caller.place, known), owners = {}, keys = {},
  }, activation)
  function self.variable(name) return (self:find(name)) end
  return self
end

-- Returns a variable's value, and whether it is a local one.
function activation:find(wanted)
  for slot = self.count, 1, -1 do
    if self.names[slot] == wanted then return self.values[slot], true end
  end
  for index = 1, math.huge do
    local name, value = debug.getupvalue(self.func, index)
    if not name then return peek.index(getfenv(self.func), wanted), false end
    if name == wanted then return value, false end
  end
end

function activation:show_text(name, text)
  local events, event = self.events, self.event
  if not (events.lists_lines and self.place) then return end
  if not event or events.list[#events.list] ~= event then event = events:add_line(self.place) end
  self.event, event[#event + 1], event[#event + 2] = event, name, text
end

function activation:show(name, value)
  if self.events.lists_lines then self:show_text(name, texts.of(value)) end
end

function activation:tell(name, owner, key, value)
  if not (self.watch and self.place) then return end
  self.watch:add(self.place, #self.events.list, name, owner, key, value)
  self.has_stored = true
end

-- Shows the local variables that have changed on the line of `shown_by`, if there is one.
function activation:read_locals(level, shown_by)
  local names, values, count = self.names, self.values, 0
  while true do
    local name, value = getlocal(level, count + 1)
    if not name or name == TEMPORARY then break end
    count = count + 1
    local is_new = count > self.count or names[count] ~= name
    if shown_by and (is_new or not is_same(values[count], value)) and name:byte() ~= 40 and name ~= "self" then
      shown_by:show(name, value)
    end
    names[count], values[count] = name, value
  end
  for slot = count + 1, self.count do values[slot] = nil end
  self.count = count
end

-- The line has called a function that is not traced, which may change `argument` or anything else.
function activation:note_call(argument) self.has_called_out, self.changed = true, argument end

function activation:after_calls()
  if not self.has_called_out then return end
  local changed, name = self.changed, self.statement and self.statement.argument or "table"
  self.has_called_out, self.changed = false, nil
  if type(changed) ~= "nil" then self:show(name, changed) end
  self:tell(name, changed)
end

function activation:check()
  if not self.has_stored then return end
  self.has_stored = false
  self.watch:check()
  self.events:follow_window()
end

-- The place of a store is read before the statement runs, since `list[#list + 1]` names another afterwards.
function activation:find_targets(only_missing)
  local owners, keys = self.owners, self.keys
  for i, target in ipairs(self.statement.targets) do
    if target.owner and not (only_missing and type(owners[i]) ~= "nil" and type(keys[i]) ~= "nil") then
      owners[i], keys[i] = target.owner(self.variable, target.is_sure), target.key(self.variable, target.is_sure)
    end
  end
end

function activation:show_targets()
  -- In a loop on one line, the variables are already those of the next round.
  if not self.known.loops[self.line] then self:find_targets(true) end
  for i, target in ipairs(self.statement.targets) do
    local owner, key = self.owners[i], self.keys[i]
    self.owners[i], self.keys[i] = nil, nil
    if target.variable then
      local value, is_local = self:find(target.variable)
      if not is_local then
        self:show(target.name, value)
        self:tell(target.name, nil, target.variable, value)
      end
    elseif type(key) == "nil" or type(owner) == "nil" then
      if type(owner) ~= "nil" then self:show(target.owner_name, owner) end
      self:tell(target.name, owner)
    else
      local value = peek.index(owner, key, target.is_sure)
      if target.is_sure or type(value) ~= "nil" then self:show(target.name, value) end
      self:tell(target.name, owner, key, value)
    end
  end
end

function activation:end_line(level, is_done)
  self:after_calls()
  self:read_locals(level + 1, self)
  if is_done and self.statement then self:show_targets() end
  if not self.known.has_source then self:tell("") end
  self:check()
end

function activation:on_line(level, line)
  local statement = self.statement
  -- LuaJIT reports a line again when a call from it has returned.
  local is_resumed = line == self.line and self.has_called
  local goes_on = statement and statement.first < statement.last and statement.first <= line and line <= statement.last
  self.has_called = false
  self:end_line(level + 1, not (is_resumed or goes_on))
  if is_resumed then return statement and self:find_targets(true) end
  self.line, self.place, self.statement = line, self.places[line], self.known.statements[line]
  self.event = self.events.lists_lines and self.events:add_line(self.place)
  if self.statement and not goes_on then self:find_targets(false) end
end

function activation:on_return(level)
  self:end_line(level + 1, true)
  local returns = self.statement and self.statement.returns
  if type(returns) == "string" then return self:show("return", (self:find(returns))) end
  -- The results lie just above the local variables.
  for i = 1, returns or 0 do self:show("return", (select(2, getlocal(level, self.count + i)))) end
end

return activation
