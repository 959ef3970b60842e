-- Lets the library drive a game: to verify a replay in this process, or for the `replay` program.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")

local hosting = {}

local function with_traceback(problem)
  -- What lies below the callback is this file, and tells the game's author nothing.
  return (debug.traceback(tostring(problem), 2):gsub("\n%s*%[C%]: in function 'xpcall'.*", ""))
end

-- The functions of a replay_plugin. Each is given the host first, then its own arguments. `kept`
-- holds the strings that the library has been pointed to.
local function functions_of(game, kept)
  local function write_state(host)
    local text = calls.state(game)
    host:write(text, #text)
  end
  local function write_picture(host)
    local picture = game:draw_picture()
    if picture == nil then return end
    local text = json.encode(picture, "picture")
    host:write(text, #text)
  end
  return {
    describe = function(_, info) kept[1] = calls.describe(game, info) end,
    start = function(_, seed, config) game:start(calls.seed(seed), calls.value(ffi.string(config))) end,
    step = function(host, tick)
      calls.step(game, tick, host, host)
      calls.hash_channels(game, host, host)
    end,
    [game.load and "save" or "view"] = write_state,
    load = game.load and function(_, save, size) game:load(json.decode(ffi.string(save, size))) end or nil,
    draw_picture = game.draw_picture and write_picture or nil,
  }
end

-- An error must not unwind through the library, so it is handed to the host.
local function guarded(action)
  return function(_, ...)
    local host = select(-1, ...)
    local ok, problem = xpcall(action, with_traceback, host, ...)
    if not ok then host:fail(type(problem) == "string" and problem or "an error that cannot be shown") end
    return 1
  end
end

local function run(game, path)
  calls.check(game)
  local C = library.load()
  local plugin = ffi.new("replay_plugin", { abi_version = library.ABI_VERSION, has_globals = 1 })
  local functions = functions_of(game, {})
  for name, action in pairs(functions) do plugin[name] = guarded(action) end
  local result
  if path then result = C.replay_verify(path, plugin, nil) else result = C.replay_serve(plugin, nil) end
  -- LuaJIT has room for only so many callbacks, and never collects them.
  for name in pairs(functions) do plugin[name]:free() end
  return library.check(result)
end
-- LuaJIT aborts if a C function that compiled code has called calls back.
require("jit").off(run)

local function tick_or_nil(tick) return tick >= 0 and tonumber(tick) or nil end

function hosting.verify(path, game)
  if type(path) ~= "string" then error("replay: verify takes a replay's path, then the game", 2) end
  local native = run(game, path)
  local result = {
    verdict = ffi.string(native.verdict),
    cause = ffi.string(native.cause),
    description = ffi.string(native.description),
    ticks = tonumber(native.ticks),
    hashes_checked = tonumber(native.hashes_checked),
    failing_tick = tick_or_nil(native.failing_tick),
    fields_tick = tick_or_nil(native.fields_tick),
    fields = {},
  }
  result.ok = result.verdict == "ok"
  for i = 0, tonumber(native.field_count) - 1 do
    local field = native.fields[i]
    result.fields[i + 1] =
      { path = ffi.string(field.path), expected = ffi.string(field.expected), actual = ffi.string(field.actual) }
  end
  library.load().replay_result_free(native)
  return result
end

function hosting.serve(game) run(game, nil) end

return hosting
