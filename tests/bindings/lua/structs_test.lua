-- States that hold FFI structs and arrays.

local ffi = require("ffi")
local check = require("check")
local replay = require("replay")
local states = require("states")

local same, contains, raises, test = check.same, check.contains, check.raises, check.test
local bytes, hash, view, random = states.bytes, states.hash, states.view, math.random

ffi.cdef([[
typedef enum { IDLE, WALKING = 5, ALSO_WALKING = 5, LOST = -1 } mode;
typedef struct { float x, y; } vector;
typedef struct {
  static const int MOST = 3;
  bool alive; int64_t id; mode mode; const vector at; uint8_t tags[3]; struct { int16_t hp; };
  int level : 3; unsigned : 2; unsigned rank : 5; bool seen : 1;
} unit;
typedef struct node { int id, steps, scratch; struct node* target; vector* path; } node;
typedef struct { int kind; union { int32_t whole; float real; }; } variant;
typedef struct { uint8_t count; vector items[4]; } bag;
typedef struct { int count; double items[?]; } open_bag;
typedef struct tree { int count; struct tree* children; } tree;
]])

test("a struct's fields are found without a description", function()
  local fields = { alive = true, id = -9007199254740993LL, mode = "WALKING", at = { x = 0.5, y = -2 },
    tags = { 1, 2, 255 }, hp = -7, level = -4, rank = 31, seen = true }
  local units = ffi.new("unit[?]", 2, { fields, { mode = -1, id = 3 } })
  local seen = view({ all = units, one = units[0], first = replay.array(units, 1), at = ffi.new("vector", 1, 2) })
  same({ seen.all[1], seen.one, seen.first, seen.at }, { fields, fields, { fields }, { x = 1, y = 2 } })
  same({ seen.all[2].mode, seen.all[2].id }, { "LOST", 3 })
  same(view(ffi.new("mode[2]", 0, 9)), { "IDLE", 9 })
  same(hash(ffi.new("unit[2]", seen.all)), hash(units))
end)

test("an array of structs makes no garbage", function()
  local garbage = states.garbage_of({ units = ffi.new("unit[?]", 2000), grid = ffi.new("float[100][100]") })
  assert(garbage < 1000, garbage)
end)

local SCALARS = { "bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t",
  "float", "double", "mode" }
local declared = 0

-- A type is its name in C, with `fields` for a struct. A field may be an array.
local function random_type(levels)
  if levels == 0 or (levels < 3 and random() < 0.7) then return { name = SCALARS[random(#SCALARS)] } end
  local fields, lines = {}, {}
  for i = 1, random(6) do
    fields[i] = { name = "f" .. i, type = random_type(levels - 1), length = random() < 0.2 and random(2 ^ random(5)) }
    lines[i] = ("%s f%d%s;"):format(fields[i].type.name, i, fields[i].length and "[" .. fields[i].length .. "]" or "")
  end
  declared = declared + 1
  local packing = random() < 0.2 and "__attribute__((packed))" or ""
  ffi.cdef(("typedef struct %s { %s } random%d;"):format(packing, table.concat(lines), declared))
  return { name = "random" .. declared, fields = fields }
end

local function random_scalar(name)
  if name == "bool" then return random() < 0.5 end
  if name == "float" or name == "double" then
    return ({ 0 / 0, math.huge, -1 / math.huge })[random(20)] or (random() - 0.5) * 10 ^ random(-20, 20)
  end
  return ffi.cast(name, bit.lshift(0ULL + random(0, 2 ^ 32 - 1), 32) + random(0, name == "mode" and 6 or 2 ^ 32 - 1))
end

-- Calls `visit` with the owner, the key and the type's name of each number in `owner[key]`.
local function each_number(owner, key, ctype, length, visit)
  if length then
    for i = 0, length - 1 do each_number(owner[key], i, ctype, nil, visit) end
  elseif ctype.fields then
    for _, field in ipairs(ctype.fields) do each_number(owner[key], field.name, field.type, field.length, visit) end
  else
    visit(owner, key, ctype.name)
  end
end

test("random structs are stored exactly, without their padding, and show any one change", function()
  for seed = 1, 120 do
    math.randomseed(seed)
    local ctype, count = random_type(3), seed % 10 == 0 and 70 or random(3)
    local function numbers_of(array)
      local found = {}
      each_number({ array }, 1, ctype, count, function(...) found[#found + 1] = { ... } end)
      return found
    end
    local function text_of(number)
      local value = number[1][number[2]]
      if number[3] == "mode" then value = tonumber(value) end
      return type(value) == "number" and ("%a"):format(value) or tostring(value)
    end
    local array, dirty = ffi.new(ctype.name .. "[?]", count), ffi.new(ctype.name .. "[?]", count)
    ffi.fill(dirty, ffi.sizeof(dirty), 0xa5)
    local numbers, copies = numbers_of(array), numbers_of(dirty)
    for i, each in ipairs(numbers) do
      local value = random_scalar(each[3])
      each[1][each[2]], copies[i][1][each[2]] = value, value
    end
    local hashes, views = states.stored(6, function(tick)
      local each = copies[random(#copies)]
      local before = text_of(each)
      while tick > 2 and text_of(each) == before do each[1][each[2]] = random_scalar(each[3]) end
      return tick == 1 and array or dirty
    end)
    for i = 2, 6 do same(hashes[i] == hashes[i - 1], i == 2) end
    local loaded = ffi.new(ctype.name .. "[?]", count, views[1])
    for i, each in ipairs(numbers_of(loaded)) do same(text_of(each), text_of(numbers[i])) end
    assert(bytes(loaded) == bytes(array), seed)
  end
end)

test("every NaN is stored alike, and so is every true", function()
  local ctype = ffi.typeof("struct { float a; double b; bool c; }[100]")
  local usual, odd = ctype({ { 0 / 0, 0 / 0, true } }), ctype()
  ffi.fill(odd, ffi.sizeof(odd), 0xff)
  for _ = 1, 10 do assert(bytes(odd) == bytes(usual)) end
  same(view(odd)[100], { a = 0 / 0, b = 0 / 0, c = true })
end)

test("the hash has the fields' names, and not an enum's", function()
  assert(hash(ffi.new("struct { int a; }")) ~= hash(ffi.new("struct { int b; }")))
  assert(hash(ffi.new("struct { int a; struct { int b; } names; }")) ~=
    hash(ffi.new("struct { int a; struct { int c; } names; }")))
  local few, more = ffi.new("struct { enum { RED } color; }"), ffi.new("struct { enum { ROSE, BLUE } color; }")
  same(hash(few), hash(more))
  same(view({ few, more }), { { color = "RED" }, { color = "ROSE" } })
end)

test("a block's hash stays the same, since stored replays have it", function()
  same(hash(ffi.new("unit[2]", { { true, 7, "LOST", { 0.5, 0 / 0 }, { 1, 2, 3 } },
    { hp = 9, level = -1 } })), "ffe61e9041b708aa")
  local function record(id) return { id = id, name = "é", alive = id > 9, at = { x = 0.5 }, tags = { 1, 2 } } end
  local by_id = {}
  for id = 1, 64 do by_id[2 * id] = record(id) end
  same(hash({ states.list_of(63, record), states.list_of(64, record), by_id }), "d587b5f5d600e366")
end)

test("what a struct does not tell is refused", function()
  local nodes = ffi.new("node[2]")
  raises("state.nodes.target: it is a pointer, and an address differs from run to run; say what it means with " ..
    "replay.describe", bytes, { nodes = nodes })
  raises("state.whole: it is a member of a union", bytes, ffi.new("variant"))
  raises("state.inner.real: it is a member of a union", bytes, ffi.new("struct { union { float real; } inner; }"))
  raises("state.items: the array needs a count", bytes, ffi.new("open_bag", 2))
  raises("state.c: its type has no form in JSON", bytes, ffi.new("struct { complex c; }"))
  raises("state[1]: it needs a count", bytes, { ffi.cast("vector*", nodes) })
  raises("state: it needs a count", bytes, ffi.cast("struct { int count, items[0]; }*", nodes).items)
  raises("state[1]: this cdata is no struct", bytes, { ffi.new("mode") })
  raises("the size of what it holds is unknown", bytes, replay.array(ffi.cast("void*", nodes), 1))
  raises("its count is 5, and must be from 0 to 4", bytes, replay.array(ffi.new("int[4]"), 5))
  raises("its count is 0.5", bytes, replay.array(ffi.new("int[4]"), 0.5))
  raises("it is a null pointer", bytes, replay.array(ffi.new("int*"), 1))
  raises("this is a struct", bytes, replay.array(ffi.new("vector"), 1))
  raises("array takes an FFI array", replay.array, {}, 1)
end)

test("a description gives counts, ids and members, and leaves fields out", function()
  replay.describe("node", { path = "steps", scratch = false,
    target = function(each) return each.target ~= nil and each.target.id or nil end })
  local path = ffi.new("vector[3]", { { 1, 2 }, { 3, 4 } })
  local nodes = ffi.new("node[2]", { { id = 7, steps = 2, scratch = 9, path = path }, { id = 8 } })
  nodes[0].target = nodes + 1
  same(view(replay.array(nodes + 0, 2)), {
    { id = 7, steps = 2, target = 8, path = { { x = 1, y = 2 }, { x = 3, y = 4 } } },
    { id = 8, steps = 0, target = replay.null, path = {} },
  })
  replay.describe("variant", { real = false,
    whole = function(each) return each.kind == 0 and each.whole or { real = each.real, at = path[0] } end })
  same(view({ 1, ffi.new("variant[2]", { { whole = 4 }, { kind = 1, real = 0.5 } }), "after" }),
    { 1, { { kind = 0, whole = 4 }, { kind = 1, whole = { real = 0.5, at = { x = 1, y = 2 } } } }, "after" })
  replay.describe("variant", { real = false, whole = true })
  same(view(ffi.new("variant", 1, 2)), { kind = 1, whole = 2 })
  replay.describe("bag", { items = "count" })
  replay.describe("open_bag", { items = "count" })
  same(view({ ffi.new("bag", 1, { { 1, 2 }, { 3, 4 } }), ffi.new("open_bag", 3, 2, { 0.5, 1, 9 }) }),
    { { count = 1, items = { { x = 1, y = 2 } } }, { count = 2, items = { 0.5, 1 } } })
end)

test("a wrong description or count gets an error, and the game plays on", function()
  raises("cannot describe pth of node: the type has no such field", replay.describe, "node", { pth = "steps" })
  raises("the name of an integer field", replay.describe, "node", { path = "target" })
  raises("only an array or a pointer", replay.describe, "node", { id = "steps" })
  raises("describe takes a struct's", replay.describe, "int", {})
  raises("state.items: its count is 5, and must be from 0 to 4", bytes, ffi.new("bag", 5))
  raises("state.items: its count is 4, and must be from 0 to 3", bytes, ffi.new("open_bag", 3, 4))
  raises("state.path: its count is -1", bytes, ffi.new("node", { steps = -1 }))
  replay.describe("tree", { children = "count" })
  raises("state.children: it leads back to its own type", bytes, ffi.new("tree"))
  replay.describe("tree", { children = function(each) return replay.array(each.children, each.count) end })
  local loop = ffi.new("tree[1]", { { count = 1 } })
  loop[0].children = loop
  raises("over 128 levels", bytes, loop)
  contains(states.record("null.rply", 30, function(tick) return ffi.new("node", { steps = tick == 9 and 1 or 0 }) end),
    "state.path: it is a null pointer, but its count is 1")
  same(replay.read("null.rply"):tick_count(), 30)
end)

test("a game of structs loads, has channels, and shows the field that differs", function()
  local function game(speed)
    local self = { name = "structs" }
    function self.start() self.units = ffi.new("unit[?]", 3) end
    function self.step(_, _, tick)
      for i = 0, 2 do self.units[i].id = 9007199254740993LL + i end
      self.units[1].mode, self.units[1].hp = tick.number % 2 * speed, tick.number
    end
    function self.state() return { units = self.units } end
    function self.load(_, state) self.units = ffi.new("unit[?]", #state.units, state.units) end
    function self.channels() return { first = self.units[0] } end
    return self
  end
  local recorder = replay.record("structs.rply", game(5),
    { keyframe_interval = 4, history = true, start_state = { units = ffi.new("unit[3]", { { rank = 2 } }) } })
  for _ = 1, 20 do recorder:step() end
  assert(recorder:finish())
  same(replay.verify("structs.rply", game(5)).verdict, "ok")
  same(replay.read("structs.rply").start_state.units[3].rank, 2)
  local result = replay.verify("structs.rply", game(-1))
  same({ result.failing_tick, #result.fields, result.fields[1].expected, result.fields[1].actual },
    { 1, 1, '"WALKING"', '"LOST"' })
end)
