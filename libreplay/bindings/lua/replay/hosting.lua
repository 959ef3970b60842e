-- Lets the library drive a game: to verify a replay in this process, or for the `replay` program.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local library = require(folder .. "library")
local plugin = require(folder .. "plugin")
local stack = require(folder .. "stack")

local hosting = {}

local function tick_or_nil(tick) return tick >= 0 and tonumber(tick) or nil end

function hosting.verify(path, game)
  if type(path) ~= "string" then error("replay: verify takes a replay's path, then the game", 2) end
  local hosted = plugin.new(game)
  local native = library.check(plugin.run(hosted, library.load().replay_verify, path, hosted.table, nil))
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

function hosting.serve(game)
  local hosted = plugin.new(game)
  hosted.is_served = true
  local stop_reporting = stack.report_hangs()
  local status = plugin.run(hosted, library.load().replay_serve, hosted.table, nil)
  stop_reporting()
  library.check(status)
end

return hosting
