-- Lets the library drive a game: to verify a replay in this process, or for the `replay` program.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local json = require(folder .. "json")
local library = require(folder .. "library")
local plugin = require(folder .. "plugin")
local stack = require(folder .. "stack")
local start = require(folder .. "start")

local hosting = {}

local function tick_or_nil(tick) return tick >= 0 and tonumber(tick) or nil end

function hosting.verify(path, game, options)
  if type(path) ~= "string" then error("replay: verify takes a replay's path, then the game", 2) end
  local hosted = plugin.new(game)
  local verify, limit = library.load().replay_verify_limited, library.max_expansion(options)
  local native = library.check(plugin.run(hosted, verify, path, hosted.table, nil, limit))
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

function hosting.referee(path, game, options)
  if type(path) ~= "string" then error("replay: referee takes a replay's path, then the game", 2) end
  local C, hosted = library.load(), plugin.new(game)
  local header = ffi.new("replay_header")
  hosted.kept = {}
  start.fill(header, options or {}, function(value)
    table.insert(hosted.kept, value)
    return value
  end)
  local named = start.other_options(options or {})
  local native = library.check(plugin.run(hosted, C.replay_referee, path, hosted.table, nil, header, named))
  local ruling = { failing_tick = tick_or_nil(native.failing_tick), seed = native.seed, values = {} }
  for _, name in ipairs({ "verdict", "cause", "refused", "recorded_version", "model_version" }) do
    ruling[name] = ffi.string(native[name])
  end
  for _, name in ipairs({ "ticks", "commands", "rejected" }) do ruling[name] = tonumber(native[name]) end
  ruling.ok = ruling.verdict == "ok"
  for i = 0, tonumber(native.value_count) - 1 do
    local entry = native.values[i]
    ruling.values[ffi.string(entry.name)] = json.decode(ffi.string(entry.data, entry.size), true)
  end
  C.replay_ruling_free(native)
  return ruling
end

function hosting.serve(game)
  local hosted = plugin.new(game)
  hosted.is_served = true
  local stop_reporting = stack.report_hangs()
  local status = plugin.run(hosted, library.load().replay_serve, hosted.table, nil)
  stop_reporting()
  library.check(status)
end

return hosting
