-- What the tests of packed states share: recording given states, and seeing what the library makes of them.

local ffi = require("ffi")
local library = require("replay.library")
local replay = require("replay")
local writer = require("replay.packed.writer")

local states = {}

function states.bytes(value) return ffi.string(writer.encode(value, "state", true)) end

-- The canonical hash of JSON text, or of the JSON that a packed value stands for.
function states.json_hash(bytes)
  local hash = ffi.new("uint64_t[1]")
  library.check(library.load().replay_hash_json(bytes, #bytes, hash))
  return hash[0]
end

-- A game whose state after each tick is what `state_at` returns for that tick.
function states.game(state_at)
  local game = { name = "states" }
  function game:start() self.now = {} end
  function game:step(_, tick) self.now = state_at(tick.number) end
  function game:state() return self.now end
  return game
end

-- Returns the recorder's failure, if any.
function states.record(path, ticks, state_at, options)
  options = options or {}
  options.overwrite = true
  local recorder = replay.record(path, states.game(state_at), options)
  for _ = 1, ticks do recorder:step() end
  return select(2, recorder:finish())
end

-- Records a tick for each state. Returns the hashes, and the states as a reader gives them back.
function states.stored(ticks, state_at)
  local failure = states.record("states.rply", ticks, function(tick) return state_at(tick + 1) end,
    { keyframe_interval = 1 })
  if failure then error(failure, 2) end
  local reader, hashes, views = replay.read("states.rply"), {}, {}
  for tick in reader:ticks() do hashes[tick.number + 1], views[tick.number + 1] = tick.hashes[""], tick.keyframe end
  reader:close()
  return hashes, views
end

function states.view(value) return select(2, states.stored(1, function() return value end))[1] end
function states.hash(value) return states.stored(1, function() return value end)[1] end

function states.list_of(count, make)
  local list = {}
  for i = 1, count do list[i] = make(i) end
  return list
end

-- The bytes that are allocated by each call, once the code is compiled.
function states.garbage_of(value)
  for _ = 1, 300 do writer.encode(value, "state", true) end
  collectgarbage("stop")
  local least = math.huge
  for _ = 1, 10 do
    local before = collectgarbage("count")
    writer.encode(value, "state", true)
    least = math.min(least, (collectgarbage("count") - before) * 1024)
  end
  collectgarbage("restart")
  return least
end

return states
