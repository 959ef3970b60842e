-- A game as a replay_plugin. The one table serves recording, verifying and serving.

local ffi = require("ffi")
local bit = require("bit")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")
local stack = require(folder .. "stack")
local state = require(folder .. "state")

local plugin = {}

local NONE = {}
-- What plugin.new returned for the game that the library is running now.
local current

-- At Ctrl-C, luajit raises this text wherever the program is. Nothing else tells it from an error of the game's.
local function is_interrupt(problem) return type(problem) == "string" and problem:find("interrupted!$") end

local function give(host, value, what)
  local text = json.encode(value, what)
  current.write_to(host, text, #text)
end

local function give_channels(host)
  if not current.owes_channels then return end
  current.owes_channels = false
  local parts, hash = current.game:channels(), ffi.new("uint64_t[1]")
  for _, name in ipairs(calls.sorted_names(parts, "the game's channels")) do
    local bytes, size = state.encode(parts[name], "channels." .. name, current.is_recorded)
    library.check(library.load().replay_hash_json(bytes, size, hash))
    hash[0] = bit.bswap(hash[0])
    host:hash_channel(name, hash, 8)
  end
end

-- These answer the optional calls, with JSON or nothing.
local answers = {}

function answers.trace(request)
  local game = current.game
  current.tracer = require(folder .. "trace.tracer").new(json.decode(request), function() return game:state() end)
  current.traces_next, current.watches_lines = true, false
  return "{}"
end

function answers.takeTrace()
  local tracer = not current.watches_lines and current.tracer
  current.tracer, current.traces_next = nil, false
  return tracer and tracer.events:json()
end

function answers.watchLines(request)
  current.tracer = require(folder .. "trace.line_watch").new(json.decode(request))
  current.traces_next, current.watches_lines = true, true
  return "{}"
end

function answers.takeLineRuns()
  local watch = current.watches_lines and current.tracer
  current.tracer, current.traces_next, current.watches_lines = nil, false, false
  return watch and watch:json()
end

function answers.takeStack()
  local calls_at_error = current.calls_at_error
  current.calls_at_error = nil
  io.stdout:flush()
  return calls_at_error and '{"stack":' .. stack.json_of(calls_at_error) .. "}"
end

local function answer(_, name, arguments, host)
  local give_answer = answers[ffi.string(name)]
  local text = give_answer and give_answer(ffi.string(arguments))
  if text then current.write_to(host, text, #text) end
end

local function begin_trace(has_state)
  current.traces_next = current.watches_lines
  current.tracer:begin(has_state)
end

-- These take the arguments of their namesakes in replay_plugin.
local functions = {}
-- `answer` as a replay_call.
local answer_pointer

function functions.describe(_, info, host)
  -- The library calls this first, and gives every other function the same host.
  current.host, current.write_to = host, host.write
  current.strings = calls.describe(current.game, info)
  host:write(answer_pointer, ffi.sizeof(answer_pointer))  -- As replay_set_call does.
end

function functions.start(_, seed, config)
  if current.traces_next then begin_trace(false) end
  current.game:start(calls.seed(seed), calls.value(ffi.string(config)))
  if current.tracer then current.tracer:finish() end
end

-- This is apart from the encoding of the state, which LuaJIT cannot compile.
local function play(native, host)
  local game, tick, commands = current.game, calls.tick(native), {}
  for i = 1, tick._count do
    local each = native.commands[i - 1]
    commands[i] = { source = ffi.string(each.source), command = json.decode(ffi.string(each.payload, each.size)) }
  end
  current.tick = tick
  if current.traces_next then begin_trace(true) end
  game:step(commands, tick)
  if current.tracer then current.tracer:finish() end
  for i = 1, tick._rejections and tick._count or 0 do
    if tick._rejections[i] then host:reject(i - 1, tick._rejections[i]) end
  end
  for i = 1, tick._markers and #tick._markers or 0 do host:mark(tick._markers[i]) end
  if tick.broken_invariant then host:break_invariant(tick.broken_invariant) end
end

function functions.step(_, native, host)
  -- The library may not have asked for the state of the last play, and that one may have been discarded.
  current.state_error = nil
  play(native, host)
  -- A recorder gets the channels with the hash, and so only in the ticks that store one.
  current.owes_channels = current.game.channels
  if not current.is_recorded then give_channels(host) end
  -- This spares a callback. If it fails, the library asks for the state, and gets the cause.
  if not current.steps_give_state then return end
  local ok, problem = pcall(functions.save, nil, host)
  if is_interrupt(problem) then error(problem, 0) end
  current.steps_give_state, current.state_error = ok, problem
end

function functions.hash(_, host)
  give_channels(host)
  local hash = current.game:own_hash()
  -- The `bit` library gives negative numbers.
  return ffi.cast("uint64_t", 0LL + hash)
end

function functions.save(_, host)
  local problem = current.state_error
  current.state_error = nil
  if problem then error(problem, 0) end
  current.write_to(host, state.encode(current.game:state(), "state", current.is_recorded))
  give_channels(host)
end
functions.view = functions.save

function functions.load(_, save, size)
  current.game:load(state.decode(ffi.string(save, size)))
  return 1
end

function functions.draw_picture(_, host)
  local picture = current.game:draw_picture()
  if picture ~= nil then give(host, picture, "picture") end
end

function functions.create_ai(_, source, style, seed)
  local propose = current.game:create_ai(ffi.string(source), ffi.string(style), calls.seed(seed))
  if not propose then return nil end
  table.insert(current.ais, propose)
  return ffi.cast("void*", #current.ais)
end

function functions.propose(ai, tick, host)
  local commands = current.ais[tonumber(ffi.cast("intptr_t", ai))](tonumber(tick))
  for _, command in ipairs(commands or NONE) do give(host, command, "command") end
end

local function keep_error(problem)
  if current.is_served then
    -- The program asks for the stack, and prints it itself.
    current.calls_at_error = stack.capture(nil, 2)
    return { value = problem, traceback = tostring(problem) }
  end
  -- What lies below the callback is this file, and tells the game's author nothing.
  local trace = debug.traceback(tostring(problem), 2):gsub("\n%s*%[C%]: in function 'xpcall'.*", "")
  return { value = problem, traceback = trace, calls = current.is_recorded and stack.capture(nil, 2) }
end

-- Tells a recorder of an error, which was raised in `frames`. They give its place, so its text need not.
function plugin.note_crash(handle, problem, frames)
  local message = tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "")
  library.load().replay_recorder_note_crash(handle, "exception", nil, message, stack.json_of(frames or NONE))
end
require("jit").off(plugin.note_crash)

-- An error must not unwind through the library, so it is handed to the host.
local function guarded(action, when_failed)
  return function(a, b, c, d, e)
    local ok, result = xpcall(action, keep_error, a, b, c, d, e)
    if ok then return result end
    if current.tracer then current.tracer:finish() end
    local kept = type(result) == "table" and result or { traceback = "an error that cannot be shown" }
    current.raised = current.raised or kept
    if is_interrupt(kept.value) then current.interrupt = kept.value end
    if action == functions.step and current.recorder_handle then
      pcall(plugin.note_crash, current.recorder_handle, kept.value or kept.traceback, kept.calls)
    end
    current.host:fail(kept.traceback)
    return when_failed
  end
end

-- LuaJIT has room for only so many callbacks, and never collects them. So all games share these.
local callbacks

plugin.write = ffi.cast("int (*)(void*, const void*, size_t)", function(_, data, size)
  local ok, problem = pcall(current.write, ffi.string(data, size))
  if not ok then current.write_error = "the recording has ended, since writing it raised " .. tostring(problem) end
  if not ok and is_interrupt(problem) then current.interrupt = problem end
  return ok and 0 or 1
end)

-- The game may have declared fork with another type, so it gets a name of its own.
ffi.cdef('int replay_os_fork(void) asm("fork");')
plugin.fork = ffi.cast("int (*)(void)", function()
  local child = ffi.C.replay_os_fork()
  -- A finalizer in the copy could remove what the game still uses.
  if child == 0 then collectgarbage("stop") end
  return child
end)

function plugin.new(game, is_recorded, hashes_each_tick)
  calls.check(game)
  library.load()
  if not callbacks then
    callbacks = ffi.new("replay_plugin", { abi_version = library.ABI_VERSION, has_globals = 1 })
    answer_pointer = ffi.new("replay_call[1]", ffi.cast("replay_call", guarded(answer)))
    for _, name in ipairs(calls.sorted_names(functions)) do
      callbacks[name] = guarded(functions[name], (name == "hash" or name == "load") and 0 or nil)
    end
  end
  local table = ffi.new("replay_plugin", callbacks)
  table[game.load and "view" or "save"] = nil
  if not game.load then table.load = nil end
  if not game.own_hash then table.hash = nil end
  if not game.draw_picture then table.draw_picture = nil end
  if not game.create_ai then table.create_ai = nil end
  local steps_give_state = hashes_each_tick and not (game.channels or game.own_hash)
  return { game = game, table = table, is_recorded = is_recorded, steps_give_state = steps_give_state, ais = {} }
end

-- Makes a call of the library that may call back. `hosted.raised` is then the game's first error, and
-- Ctrl-C is raised again.
function plugin.run(hosted, call, ...)
  local outer = current
  current, hosted.raised, hosted.interrupt = hosted, nil, nil
  local result = call(...)
  current = outer
  if hosted.interrupt then error(hosted.interrupt, 0) end
  return result
end
-- LuaJIT aborts if a C function that compiled code has called calls back.
require("jit").off(plugin.run)
stack.boundary = plugin.run

return plugin
