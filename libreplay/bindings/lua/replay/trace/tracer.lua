-- Traces one start or step of a game for `replay blame`, through LuaJIT's hooks.

local ffi = require("ffi")
local jit = require("jit")
local here = (...):match(".*%.")
local notes = require(here:match("(.*%.).+%.") .. "notes")
local activation = require(here .. "activation")
local events = require(here .. "events")
local order = require(here .. "order")
local sources = require(here .. "sources")
local texts = require(here .. "texts")
local watch = require(here .. "watch")

local getinfo, running = debug.getinfo, coroutine.running

---@class Tracer
local tracer = {}
tracer.__index = tracer

-- After this many lines, the rest of the tick runs untraced.
tracer.MOST_LINES = 3000000
-- The level of the game's call for tracer:on_event, which is above the hook and its pcall.
local LEVEL = 4
local MAIN_THREAD = {}
local CHANGERS = { table.insert, table.remove, table.sort, rawset, ffi.copy, ffi.fill, require("table.clear") }

-- What is known of the functions that are not the game's: "changer", "draw", "pure", or nothing.
local function kinds_of_builtins()
  local kinds = setmetatable({}, { __mode = "k" })
  local others = { ipairs, ipairs({}), pairs, next, type, select, tonumber, tostring, unpack, assert, getmetatable,
                   setmetatable, rawget, rawequal, pcall, xpcall, table.concat, ffi.new, ffi.cast, notes.note }
  local of_cdata = debug.getmetatable(0LL)
  for _, group in ipairs({ math, string, require("bit"), coroutine, of_cdata, others }) do
    for _, func in next, group do kinds[func] = "pure" end
  end
  for _, func in ipairs(CHANGERS) do kinds[func] = "changer" end
  kinds[math.random], kinds[of_cdata.__call] = "draw", nil
  return kinds
end

---@type fun(request: table, state: fun(): any): Tracer
function tracer.new(request, state)
  local self = {
    events = events.new(request.window), kinds = kinds_of_builtins(), lines = 0, draws = 0,
    functions = setmetatable({}, { __mode = "k" }), threads = setmetatable({}, { __mode = "k" }),
  }
  if request.fields and #request.fields > 0 then
    self.watch = watch.new(state, request.fields, function(sentence) self.events:limit(sentence) end)
    self.events.writes = self.watch.writes
  end
  return setmetatable(self, tracer)
end

function tracer:stop(why)
  self.is_stopped = true
  self.events:limit(why)
  self.events:narrow()
end

function tracer:function_of(func)
  local known = self.functions[func]
  if known ~= nil then return known end
  known = sources.function_of(getinfo(func, "S"))
  self.functions[func] = known
  if not known then return false end
  self.order:fix_in(func)
  if not known.has_source then self.events:limit(known.file .. " cannot be read, so only its locals are shown.") end
  return known
end

-- An error, a tail call and a yield end calls with no event. So the depth of the stack is found anew for each event.
-- Returns the running thread's activations by their depths, without any below the current call, and its depth.
function tracer:calls()
  local thread = running() or MAIN_THREAD
  local calls = self.threads[thread] or { depth = 1, resumer = self.current }
  self.threads[thread] = calls
  local depth = calls.depth
  while getinfo(LEVEL + 1 + depth, "") do depth = depth + 1 end
  while not getinfo(LEVEL + depth, "") do calls[depth], depth = nil, depth - 1 end
  calls.depth = depth
  return calls, depth
end

local function caller_in(calls, depth)
  for outer = depth, 1, -1 do
    if calls[outer] then return calls[outer] end
  end
  return calls.resumer
end

-- A coroutine may have begun in an earlier tick.
function tracer:adopt(calls, depth)
  for each = 1, depth do
    local call = not calls[each] and getinfo(LEVEL + 1 + depth - each, "fl")
    local known = call and self:function_of(call.func)
    if known then
      local adopted = activation.new(self.events, self.watch, call.func, known, caller_in(calls, each - 1))
      adopted:read_locals(LEVEL + 2 + depth - each)
      adopted.place, calls[each] = adopted.places[call.currentline], adopted
    end
  end
end

function tracer:on_foreign_call(func, caller)
  local kind = self.kinds[func]
  if not kind then
    kind = (getinfo(LEVEL + 1, "n").name or ""):find("^random") and "draw" or "unknown"
    self.kinds[func] = kind
  end
  if kind == "draw" then
    self.draws = self.draws + 1
    caller:show_text("random", "draw " .. self.draws)
  elseif kind ~= "pure" then
    caller:after_calls()
    caller:note_call(kind == "changer" and select(2, debug.getlocal(LEVEL + 1, 1)) or nil)
  end
end

function tracer:on_event(event, line)
  local func = getinfo(LEVEL, "f").func
  local known = self:function_of(func)
  if not known and event ~= "call" then return end
  local calls, depth = self:calls()
  if event == "call" then
    -- After a tail call, the caller is still at this depth.
    local caller = caller_in(calls, depth)
    local is_direct = caller and (caller == calls[depth] or caller == calls[depth - 1])
    if caller then caller.has_called = true end
    if known then
      if caller and not caller.changed or is_direct then
        caller:after_calls()
        caller:check()
      end
      calls[depth] = activation.new(self.events, self.watch, func, known, caller)
      calls[depth]:read_locals(LEVEL + 1, is_direct and caller)
    else
      -- A function that ends by calling this one gets no further event, so the line that waits for it stands in.
      local waiting = caller_in(calls, depth - 1)
      if is_direct then self:on_foreign_call(func, self.kinds[func] == "draw" and caller or waiting or caller) end
      calls[depth] = nil
    end
    return
  end
  if not calls[depth] then self:adopt(calls, depth) end
  local current = calls[depth]
  if event == "return" then
    current:on_return(LEVEL + 1)
    calls[depth], self.current = nil, current.caller
    return
  end
  self.current, self.lines = current, self.lines + 1
  current:on_line(LEVEL + 1, line)
  if self.lines > tracer.MOST_LINES then
    self:stop(("Only the first %d lines of the tick were traced."):format(tracer.MOST_LINES))
  end
end

function tracer:hook()
  return function(event, line)
    self.order.is_on = false
    local ok, problem = pcall(self.on_event, self, event, line)
    self.order.is_on = true
    if not ok then self:stop("The trace ends early, since the tracer met an error: " .. tostring(problem)) end
    if self.is_stopped then debug.sethook() end
  end
end

-- Prepares for a call of the game. `has_state` is false for a start.
---@type fun(self: Tracer, has_state: boolean)
function tracer:begin(has_state)
  -- Compiled code calls no hooks.
  self.was_compiling, self.usual_hook = jit.status(), { debug.gethook() }
  jit.off()
  jit.flush()
  if self.watch and has_state then self.watch:begin() end
  self.order = order.fix(function()
    self.events:limit("The trace gave `pairs` a fixed order, so a fault that depends on its order does not show.")
  end)
  function notes.listener(label, value)
    if not self.current or self.is_stopped then return end
    self.events:add_note(self.current.place, type(label) == "string" and label or texts.of(label), texts.of(value))
  end
  self.own_hook = self:hook()
  debug.sethook(self.own_hook, "crl")
end

-- Call it after the game's call, also if that raised an error.
function tracer:finish()
  if not self.own_hook then return end
  local was_replaced, usual = debug.gethook() ~= self.own_hook and not self.is_stopped, self.usual_hook
  debug.sethook(type(usual[1]) == "function" and usual[1] or nil, usual[2], usual[3])
  self.own_hook, notes.listener = nil, nil
  self.order:undo()
  if was_replaced then self:stop("The trace ends early, since the game or a debugger called debug.sethook.") end
  if self.current then self.current:after_calls() end
  if self.watch and not self.is_stopped then self.watch:finish() end
  if self.was_compiling then jit.on() end
end

return tracer
