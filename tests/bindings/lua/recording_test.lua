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
    if tick == 5 then recorder:mark("look"); recorder:attach("shot", "\0\255") end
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
  same({ ticks[5].attachments, reader.attachments }, { { shot = "\0\255" }, {} })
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

test("an error in any callback is a verdict", function()
  local result = replay.verify("plain.rply", changed_at(42, function(world) return world.missing.field end))
  same({ result.verdict, result.failing_tick }, { "crashed", 42 })
  contains(result.cause, "recording_test.lua")
  contains(replay.verify("plain.rply", changed_at(1, function(world) world.me = world end)).cause, "state.me:")
  record("resumed.rply", counter(), { start_state = ticks_of("plain.rply")[399].keyframe })
  for _, name in ipairs({ "start", "state", "load", "channels" }) do
    local game = counter()
    game[name] = function() error(setmetatable({}, { __tostring = function() return "no " .. name end })) end
    contains(replay.verify("resumed.rply", game).cause, "no " .. name)
  end
  same(replay.verify("absent.rply", counter()).verdict, "unchecked")
end)

test("verify can run again and again, in compiled code", function()
  assert(replay.record("empty.rply", counter()):finish())
  for _ = 1, 500 do same(replay.verify("empty.rply", counter()).ticks, 0) end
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
  }) do
    local failure, result = spoilt(spoil, {}, 400)
    contains(failure, cause)
    same({ result.verdict, result.ticks, result.hashes_checked }, { "unchecked", 400, 20 })
  end
end)

test("an error's traceback is kept, and a game may verify inside its step", function()
  local game = changed_at(1, function() error(replay.verify("plain.rply", counter()).verdict) end)
  local recorder = replay.record("crash.rply", game)
  same(recorder:step().number, 0)
  raises(": ok", recorder.step, recorder)
  contains(recorder.traceback, "in function 'change'")
end)

-- At Ctrl-C, luajit sets a hook that raises an error at the next call. That may be a call from the library.
test("an interrupt between callbacks reaches the caller", function()
  local function interrupted(action, ...)
    local is_in_library = false
    jit.flush()
    debug.sethook(function()
      local called = debug.getinfo(2, "f").func
      if called == require("replay.plugin").run then is_in_library = true return end
      if not is_in_library or debug.getinfo(2, "S").what ~= "Lua" then return end
      debug.sethook()
      error("interrupted!", 0)
    end, "c")
    same({ pcall(action, ...) }, { false, "interrupted!" })
  end
  local recorder = replay.record("interrupted.rply", counter())
  recorder:step()
  interrupted(recorder.step, recorder)
  recorder:close()
  same(ticks_of("interrupted.rply")[0].number, 0)
  interrupted(replay.verify, "plain.rply", counter())
  same(replay.verify("plain.rply", counter()).verdict, "ok")
end)

test("an interrupt in the game's state, or in a writer, reaches the caller", function()
  local function interrupt() error("game.lua:7: interrupted!", 0) end
  local function stopping_game()
    local game, ticks = counter(), 0
    local state, step = game.state, game.step
    function game.step(...) ticks = ticks + 1; step(...) end
    function game:state() return ticks == 3 and interrupt() or state(self) end
    return game
  end
  local function play(recorder)
    for _ = 1, 6 do recorder:step() end
    recorder:finish()
  end
  local plain = stopping_game()
  plain.channels = nil
  raises("interrupted!", play, replay.record("stopped.rply", plain, { overwrite = true }))
  raises("interrupted!", play, replay.record("stopped2.rply", stopping_game(), { hash_interval = 3 }))
  raises("interrupted!", replay.verify, "plain.rply", stopping_game())
  local writes = 0
  raises("interrupted!", play, replay.record(function()
    writes = writes + 1
    if writes == 3 then interrupt() end
  end, counter()))
end)

test("a recorder that is dropped still writes its last tick", function()
  local pieces = {}
  for _ = 1, 3000 do replay.record(function(bytes) pieces[#pieces + 1] = bytes end, counter()):step() end
  collectgarbage()
  collectgarbage()
  same(#pieces, 3 * 3000)
end)

test("the game sees a copy of each command", function()
  local game, command = counter(), { add = 1 }
  local recorder = replay.record("copy.rply", game)
  recorder:add("p1", command)
  command.add = 100
  recorder:step()
  same(game:state().total, 1)
end)

test("a command that cannot be stored raises", function()
  local recorder = replay.record("huge.rply", counter())
  raises("16 MiB", recorder.add, recorder, "p1", ("x"):rep(17000000))
  raises("no zero byte", recorder.add, recorder, "p\0one", 1)
  assert(recorder:finish())
end)

test("mistakes are named", function()
  raises("plain.rply", replay.record, "plain.rply", counter())
  raises("absent.rply", replay.read, "absent.rply")
  raises("the seed -1 must be", replay.record, "no.rply", counter(), { seed = -1 })
  raises("`start` is a function", replay.record, "no.rply", { name = "x" })
  assert(io.open("no.rply") == nil)
end)

test("a replay keeps the error that ended it, and the first that the game went on after", function()
  local recorder = replay.record("ended.rply", changed_at(1, function() error("no unit 7") end))
  recorder:step()
  raises("no unit 7", recorder.step, recorder)
  recorder:step()
  local function draw() error("no such sprite") end
  xpcall(draw, function(problem) recorder:note_crash(problem) end)
  recorder:close()
  local _, reader = ticks_of("ended.rply")
  local first, last = reader.survived_crash, reader.crash
  same({ first.message, first.tick, last.message, last.tick }, { "no unit 7", 1, "no such sprite", 2 })
  same({ first.stack[1].file, last.stack[1].file }, { "recording_test.lua", "recording_test.lua" })
end)

test("the limit on work can be set", function()
  local recorder = replay.record("long.rply", counter())
  for _ = 1, 4000 do recorder:step() end
  assert(recorder:finish())
  raises("max_expansion", function()
    for tick in replay.read("long.rply", { max_expansion = 1 }):ticks() do assert(tick.number < 4000) end
  end)
  contains(replay.verify("long.rply", counter(), { max_expansion = 1 }).cause, "max_expansion")
  contains(replay.referee("long.rply", counter(), { max_expansion = 1 }).cause, "max_expansion")
  same(replay.verify("long.rply", counter(), { max_expansion = math.huge }).verdict, "ok")
end)
