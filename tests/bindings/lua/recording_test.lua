local check = require("check")
local counter = require("counter")
local replay = require("replay")

local same, contains, raises, test = check.same, check.contains, check.raises, check.test

local function record(path, game, options)
  local recorder = replay.record(path, game, options)
  for tick = 0, 399 do
    if tick % 7 == 0 then recorder:add("p1", { add = tick }) end
    if tick == 14 then recorder:add("spëler", { add = -1 }); recorder:add("p1", { add = -2 }) end
    recorder:step(tick == 3 and 250 or nil)
    if tick == 5 then recorder:mark("look") end
  end
  assert(recorder:finish())
end

local function ticks_of(path)
  local reader, ticks = replay.read(path), {}
  for tick in reader:ticks() do ticks[tick.number] = tick end
  reader:close()
  return ticks, reader
end

local function changed_at(number, change)
  local game = counter()
  local step = game.step
  function game:step(commands, tick)
    step(self, commands, tick)
    if tick.number == number then change(self.world) end
  end
  return game
end

test("a reader gives back what was recorded", function()
  local game = counter()
  record("plain.rply", game, { seed = 18446744073709551615ULL, config = { from = 5 }, metadata = { map = "é" } })
  local ticks, reader = ticks_of("plain.rply")
  same({ reader.name, reader.version, reader.tick_rate, reader.seed, reader.config, reader.metadata, reader.complete },
    { "counter", "3", { 60000, 1001 }, 18446744073709551615ULL, { from = 5 }, { map = "é" }, true })
  same(replay.read("plain.rply"):tick_count(), 400)
  same(ticks[14].commands, {
    { source = "p1", command = { add = 14 } },
    { source = "spëler", command = { add = -1 }, rejected = "only upwards" },
    { source = "p1", command = { add = -2 }, rejected = "only upwards" },
  })
  same({ ticks[3].microseconds, ticks[4].microseconds }, { 250 })
  same({ ticks[5].markers, ticks[100].markers },
    { { { name = "look", by_game = false } }, { { name = "a hundred", by_game = true } } })
  same({ #ticks[8].hashes[""], #ticks[8].hashes.sum, ticks[8].hashes.sum }, { 8, 16, ticks[9].hashes.sum })
  same({ ticks[399].keyframe, ticks[398].keyframe }, { game:state() })
  raises("the reader is closed", reader.tick_count, reader)
end)

test("a game plays a reader's ticks", function()
  local reader, game, last = replay.read("plain.rply"), counter()
  game:start(reader.seed, reader.config)
  for tick in reader:ticks() do
    game:step(tick.commands, tick)
    last = tick.keyframe
  end
  same(game:state(), last)
end)

test("verify finds the tick and the field", function()
  record("history.rply", counter(), { seed = 2 ^ 53, history = true })
  local result = replay.verify("history.rply", counter())
  same({ result.ok, result.ticks, result.hashes_checked, result.failing_tick }, { true, 400, 400 })
  result = replay.verify("history.rply", changed_at(123, function(world) world.drift = world.drift * (1 + 2 ^ -52) end))
  same({ result.verdict, result.failing_tick, result.fields_tick, #result.fields, result.fields[1].path },
    { "diverged", 123, 123, 1, "drift" })
  contains(result.description, "physics")
end)

test("a game with no load still has its fields compared", function()
  local game, changed = counter(), changed_at(310, function(world) world.by_tick[1000] = "x" end)
  game.load, changed.load = nil, nil
  record("views.rply", game, { hash_interval = 11 })
  assert(replay.verify("views.rply", game).ok)
  local result = replay.verify("views.rply", changed)
  same(result.fields_tick, 399)
  same(result.fields, { { path = "by_tick.#1000", expected = "null", actual = '"x"' } })
  raises("need a game that has load", replay.record, "no.rply", game, { keep_last_ticks = 10 })
end)

test("a resumed game and a flight recording verify", function()
  local saved = ticks_of("plain.rply")[399].keyframe
  record("resumed.rply", counter(), { start_state = saved })
  same(replay.read("resumed.rply").start_state, saved)
  assert(replay.verify("resumed.rply", counter()).ok)
  record("flight.rply", counter(), { keep_last_ticks = 50 })
  local result = replay.verify("flight.rply", counter())
  assert(result.ok and result.ticks >= 50 and result.ticks <= 100, result.description)
end)

test("an error in any callback is a verdict", function()
  local result = replay.verify("plain.rply", changed_at(42, function(world) return world.missing.field end))
  same({ result.verdict, result.failing_tick }, { "crashed", 42 })
  contains(result.cause, "recording_test.lua")
  contains(replay.verify("plain.rply", changed_at(1, function(world) world.me = world end)).cause, "state.me:")
  for _, name in ipairs({ "start", "state", "load", "channels" }) do
    local game = counter()
    game[name] = function() error(setmetatable({}, { __tostring = function() return "no " .. name end })) end
    contains(replay.verify("resumed.rply", game).cause, "no " .. name)
  end
  same(replay.verify("absent.rply", counter()).verdict, "corrupt")
end)

test("verify can run again and again, in compiled code", function()
  assert(replay.record("empty.rply", counter()):finish())
  for _ = 1, 500 do same(replay.verify("empty.rply", counter()).ticks, 0) end
end)

test("an error while recording leaves the tick that caused it", function()
  local recorder = replay.record("crash.rply", changed_at(0, function() error("boom") end))
  recorder:add("p1", { add = 1 })
  raises("boom", recorder.step, recorder)
  recorder:close()
  local ticks, reader = ticks_of("crash.rply")
  same({ ticks[0].commands[1].command, reader.complete }, { { add = 1 }, false })
  raises("the recorder is closed", recorder.step, recorder)
end)

test("a state that turns bad does not stop the game", function()
  local game = changed_at(1, function(world) world.sound = print end)
  local recorder = replay.record("bad.rply", game)
  for _ = 1, 5 do recorder:add("p1", { add = 1 }); recorder:step() end
  same(game:state().total, 5)
  contains(select(2, recorder:finish()), "state.sound: a function")
end)

-- Records a game in which `spoil` acts on tick 20 alone. Returns the failure, and a sound game's result.
local function spoilt(spoil, options, ticks)
  local game = counter()
  local step, channels = game.step, game.channels
  function game:step(commands, tick)
    step(self, commands, tick)
    self.world.extra, self.parts = nil, channels(self)
    if tick.number == 20 then spoil(self.world, self.parts) end
  end
  function game:channels() return self.parts end
  options.overwrite = true
  local recorder = replay.record("spoilt.rply", game, options)
  for _ = 1, ticks do recorder:add("p1", { add = 1 }); pcall(recorder.step, recorder) end
  same(game:state().total, ticks)
  return select(2, recorder:finish()), replay.verify("spoilt.rply", counter())
end

test("a tick that could not be hashed whole leaves the replay unchecked", function()
  local proxy = setmetatable({}, { __index = {}, __newindex = {} })
  for cause, spoil in pairs({
    ["state.extra: a function"] = function(world) world.extra = print end,
    ["state.extra: the table is a proxy"] = function(world) world.extra = proxy end,
    ["channels.sum: the table is a proxy"] = function(_, parts) parts.sum = proxy end,
    ["cut a tick short"] = function() error("boom") end,
  }) do
    local failure, result = spoilt(spoil, {}, 400)
    contains(failure, cause)
    same({ result.verdict, result.ticks, result.hashes_checked }, { "unchecked", 400, 20 })
  end
end)

test("a flight recording passes again only once that tick has left it", function()
  for ticks = 21, 50 do
    local failure, result = spoilt(function(world) world.extra = print end, { keep_last_ticks = 8 }, ticks)
    contains(failure, "state.extra")
    assert(not result.ok or replay.read("spoilt.rply").first_tick > 20, ticks)
    assert(result.ok or ticks < 50, result.description)
  end
end)

local function fly(game, span)
  local recorder = replay.record("flown.rply", game, { keep_last_ticks = span, overwrite = true })
  for _ = 1, 100 do recorder:add("p1", { add = 1 }); recorder:step(7); recorder:mark("here") end
  same({ game.world.total, game.world.by_tick[99] }, { 100, "p1" })
  return select(2, recorder:finish())
end

test("a flight recorder keeps the start of a game whose load is inexact", function()
  for _, span in ipairs({ 1, 2, 3, 20 }) do
    for cause, load in pairs({
      ["plays differently after a load"] = function(self, state) self.world, state.drift = state, 0 end,
      ["after a load, the game raises"] = function(self, state) self.world, state.total = state, nil end,
    }) do
      local game = counter()
      game.load = load
      contains(fly(game, span), cause)
      same({ replay.read("flown.rply").first_tick, replay.verify("flown.rply", game).verdict }, { 0, "incomplete" })
    end
  end
end)

test("checking an exact load changes nothing", function()
  local game, log = counter(), assert(io.open("log", "w"))
  local step = game.step
  function game.step(...) step(...); log:write("."); log:flush() end
  same({ fly(game, 10), replay.verify("flown.rply", counter()).verdict, log:seek("end") }, { nil, "ok", 100 })
end)

test("the game sees a copy of each command", function()
  local game, command = counter(), { add = 1 }
  local recorder = replay.record("copy.rply", game)
  recorder:add("p1", command)
  command.add = 100
  recorder:step()
  same(game:state().total, 1)
end)

test("a command that no step has taken fails the finish, and is kept", function()
  local recorder = replay.record("late.rply", counter())
  recorder:step()
  recorder:add("p1", { add = 1 })
  contains(select(2, recorder:finish()), "after the last tick")
  local ticks, reader = ticks_of("late.rply")
  same({ ticks[1].commands[1].command, reader.complete }, { { add = 1 }, false })
end)

test("a command that cannot be stored raises", function()
  local recorder = replay.record("huge.rply", counter())
  raises("16 MiB", recorder.add, recorder, "p1", ("x"):rep(17000000))
  raises("no zero byte", recorder.add, recorder, "p\0one", 1)
  assert(recorder:finish())
end)

test("a full disk that clears loses nothing", function()
  local ffi = require("ffi")
  ffi.cdef("int getrlimit(int, uint64_t*); int setrlimit(int, const uint64_t*); void* signal(int, intptr_t);")
  local FILE_SIZE, FILE_TOO_LARGE, IGNORE = 1, 25, 1
  local usual = ffi.new("uint64_t[2]")
  ffi.C.getrlimit(FILE_SIZE, usual)
  ffi.C.signal(FILE_TOO_LARGE, IGNORE)
  local recorder = replay.record("cleared.rply", counter())
  ffi.C.setrlimit(FILE_SIZE, ffi.new("uint64_t[2]", 1, usual[1]))
  for _ = 1, 5 do recorder:step() end
  ffi.C.setrlimit(FILE_SIZE, usual)
  contains(recorder.failure, "free some space")
  assert(recorder:finish())
  local result = replay.verify("cleared.rply", counter())
  same({ result.ok, result.ticks }, { true, 5 })
end)

test("mistakes are named", function()
  raises("plain.rply", replay.record, "plain.rply", counter())
  raises("absent.rply", replay.read, "absent.rply")
  raises("no option `histroy`", replay.record, "no.rply", counter(), { histroy = true })
  raises("the seed -1 must be", replay.record, "no.rply", counter(), { seed = -1 })
  raises("`start` is a function", replay.record, "no.rply", { name = "x" })
  assert(io.open("no.rply") == nil)
end)
