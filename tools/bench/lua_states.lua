-- Times a recorded frame of 5,000 entities in LuaJIT, against a hand-written loop that only packs their fields.
--
-- Usage: lua_states.lua FOLDER TICKS REPEATS. Each line of output is a figure's name, its value and its remark, with
-- tabs between them.

local ffi = require("ffi")
local json = require("replay.json")
local replay = require("replay")

local PATH, REPEATS = arg[1] .. "/game.rply", tonumber(arg[3])
local ENTITIES, FRAMES = 5000, math.ceil(tonumber(arg[2]) / 200)

ffi.cdef([[
typedef enum { IDLE, WALKING, FIGHTING } mode;
typedef struct {
  int32_t id; float x, y, vx, vy; int16_t hp; mode mode; uint32_t target; bool alive; double angle;
} unit;
typedef struct __attribute__((packed)) {
  int32_t id; float x, y, vx, vy; int16_t hp; int32_t mode; uint32_t target; bool alive; double angle;
} packed_unit;
]])

local NAMES = { "worker", "soldier", "archer", "éclaireur" }
local numbers, packed_units = ffi.new("double[?]", 16 * ENTITIES), ffi.new("packed_unit[?]", ENTITIES)
local bytes = ffi.cast("uint8_t*", numbers)

local function list_of(make)
  local list = {}
  for id = 1, ENTITIES do list[id] = make(id) end
  return list
end

local function flat(id)
  return { id = id, x = id / 7, y = id / 3, vx = 0.5, vy = -1, hp = 100, mode = id % 3, target = id + 1, cooldown = 0,
    angle = id / 11 }
end

local function pack_flat(units)
  for i = 1, #units do
    local each, at = units[i], 10 * (i - 1)
    numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3] = each.id, each.x, each.y, each.vx
    numbers[at + 4], numbers[at + 5], numbers[at + 6] = each.vy, each.hp, each.mode
    numbers[at + 7], numbers[at + 8], numbers[at + 9] = each.target, each.cooldown, each.angle
  end
end

local Unit = {}
Unit.__index = Unit

local function mixed(id)
  return setmetatable({ id = id, name = NAMES[math.random(4)], alive = math.random() < 0.9, hp = 100, target = id + 1,
    position = { x = id / 7, y = id / 3 }, speed = { x = 0.5, y = -1 }, angle = id / 11 }, Unit)
end

local function pack_mixed(units)
  local at = 0
  for i = 1, #units do
    local each, to = units[i], ffi.cast("double*", bytes + at)
    to[0], to[1], to[2], to[3] = each.id, each.hp, each.target, each.angle
    to[4], to[5], to[6], to[7] = each.position.x, each.position.y, each.speed.x, each.speed.y
    bytes[at + 64], bytes[at + 65] = each.alive and 1 or 0, #each.name
    ffi.copy(bytes + at + 66, each.name, #each.name)
    at = at + 66 + #each.name
  end
end

local function structs()
  local units = ffi.new("unit[?]", ENTITIES)
  for id = 1, ENTITIES do units[id - 1] = flat(id) end
  return units
end

local function pack_structs(units)
  for i = 0, ENTITIES - 1 do
    local each, to = units[i], packed_units[i]
    to.id, to.x, to.y, to.vx, to.vy, to.hp = each.id, each.x, each.y, each.vx, each.vy, each.hp
    to.mode, to.target, to.alive, to.angle = each.mode, each.target, each.alive, each.angle
  end
end

-- Three kinds of record, with keys that only some have, and lists of their own.
local function ragged(id)
  local kind = math.random(3)
  local unit = kind == 1 and flat(id) or mixed(id)
  if kind == 3 then unit.angle, unit.path = nil, { id, id + 1, math.random() < 0.5 and id + 2 or nil } end
  if math.random() < 0.1 then unit.burning = 3 end
  return unit
end

local function replace_one(units, tick) units[tick + 1], units[ENTITIES + tick + 1] = nil, flat(ENTITIES + tick + 1) end

local function microseconds(run, times)
  local start = os.clock()
  for _ = 1, times do run() end
  return (os.clock() - start) / times * 1e6
end

local function report(name, value, remark) print(("%s\t%f\t%s"):format(name, value, remark)) end

local function measure(name, units, pack, change)
  local state, game = { units = units, tick = 0 }, { name = "crowd", start = function() end }
  function game.state() return state end
  function game.step(_, _, tick)
    state.tick = tick.number
    if change then change(units, tick.number) end
  end
  local recorder = replay.record(PATH, game, { overwrite = true, history = false })
  local function step() recorder:step() end
  local frame, by_hand, garbage = math.huge, math.huge, math.huge
  for _ = 1, REPEATS do
    collectgarbage("stop")
    local before = collectgarbage("count")
    frame = math.min(frame, microseconds(step, FRAMES))
    garbage = math.min(garbage, (collectgarbage("count") - before) * 1024 / FRAMES)
    collectgarbage("restart")
    if pack then by_hand = math.min(by_hand, microseconds(function() pack(units) end, FRAMES)) end
  end
  assert(recorder:finish())
  report(name, frame, "µs a frame")
  if pack then report(name, frame / by_hand, "times packing by hand (target: at most 5)") end
  report(name, garbage, "bytes of garbage a frame")
  if type(units) == "cdata" then return end
  local as_text = math.huge
  for _ = 1, math.min(REPEATS, 3) do as_text = math.min(as_text, microseconds(function() json.encode(state) end, 1)) end
  report(name, as_text / frame, "times as fast as only writing the JSON")
end

math.randomseed(1)
measure("tables of numbers", list_of(flat), pack_flat)
measure("FFI structs", structs(), pack_structs)
measure("nested, with strings", list_of(mixed), pack_mixed)
measure("by id, coming and going", list_of(flat), nil, replace_one)
measure("ragged", list_of(ragged))
