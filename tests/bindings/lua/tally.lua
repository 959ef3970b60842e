-- The Lua side of ../cases_test.py.

local json = require("replay.json")
local replay = require("replay")

local function has(trait) return (" " .. os.getenv("TRAITS") .. " "):find(" " .. trait .. " ") end
local BOOM = setmetatable({}, { __tostring = function() return "boom" end })

local game = { name = "tally", version = 3, tick_rate = 30, content = not has("nocontent") and "mods" or nil }
local now, reads, options, saves, recorder = { total = 0 }, 0, {}, {}, nil
local function now_has(trait) return has(trait) and now.ticks == 21 and not (has("ifwrong") and now.total == 21) end

function game.start(_, _, config)
  if has("startthrows") then error(BOOM) end
  now = { ticks = 0, time = 0, total = config.from or 0 }
end

function game.step(_, commands, tick)
  now.ticks, now.time = now.ticks + 1, now.time + (tick.microseconds or 0)
  for index, each in ipairs(commands) do
    if each.command < 0 then tick:reject(index, "only upwards") else now.total = now.total + each.command end
  end
  if now_has("slips") then now.total = now.total + 1 end
  if now_has("throws") then error(BOOM) end
  if now_has("closes") then recorder:close() end
  if now.ticks == 21 then tick:mark("twenty") end
  if now.total > 1000 then tick:break_invariant("too much") end
end

function game.state()
  reads = reads + 1
  return now_has("spoils") and print or now
end

function game.channels() return { sum = now_has("spoilspart") and print or now.total } end
function game.create_ai() return function() return { 1 } end end

if has("nochannels") then game.channels = nil end
game.own_hash = has("ownhash") and function() return now.total * 1000 + now.ticks end
game.load = not has("noload") and function(_, state)
  if has("loadthrows") then error(BOOM) end
  now = state
  if has("forgets") then now.total = 0 end
end

local calls = {
  open = function(path) recorder = replay.record(path, game, options) end,
  add = function(source, number) recorder:add(source, tonumber(number)) end,
  step = function(length) recorder:step(tonumber(length)) end,
  mark = function(name) recorder:mark(name) end,
  attach = function(name, data) recorder:attach(name, data) end,
  save = function(tick) saves[tick] = json.encode(now, "state") end,
  load = function(tick) game:load(json.decode(saves[tick])) end,
  rewind = function(tick) recorder:rewind(tonumber(tick)) end,
  confirm = function(tick) recorder:confirm(tonumber(tick)) end,
  desync = function(tick) recorder:report_desync(tonumber(tick)) end,
  left = function() return recorder.ticks_left_out end,
  finish = function() recorder:finish() end,
  close = function() recorder:close() end,
  limit = function(size) os.execute("prlimit --pid $PPID --fsize=" .. size .. ":") end,
  verify = function(path) return replay.verify(path, game).verdict end,
  serve = function() replay.serve(game) end,
}

function calls.set(name, text)
  local group, key = name:match("(.-)%.(.*)")
  if group then options[group] = { [key] = json.decode(text) } else options[name] = json.decode(text) end
end

function calls.referee(path, field)
  options.values, options.max_ticks = { field }, 40
  local ruling = replay.referee(path, game, options)
  return ("%s,%s,%s"):format(ruling.verdict, ruling.refused, ruling.values[field] or "")
end

function calls.stream(path)
  local file = assert(io.open(path, "wb"))
  recorder = replay.record(function(bytes) assert(file:write(bytes) and file:flush()) end, game, options)
end

for line in assert(io.open("script")):read("*a"):gmatch("[^\n]+") do
  local call, first, second = line:match("(%S+) ?(%S*) ?(%S*)")
  local ok, text = pcall(calls[call], first, second)
  local outcome = ok and "ok" or text == BOOM and "threw" or "refused"
  print("RESULT", outcome, now.total, reads, (tostring(text or recorder and recorder.failure or ""):gsub("%s", " ")))
end
