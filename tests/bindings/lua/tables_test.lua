-- States of Lua tables, in the packed form.

local ffi = require("ffi")
local jit = require("jit")
local cache = require("replay.packed.cache")
local check = require("check")
local json = require("replay.json")
local plain = require("replay.plain")
local replay = require("replay")
local state = require("replay.state")
local states = require("states")
local tally = require("replay.packed.tally")
local types = require("replay.packed.types")

local same, contains, raises, test = check.same, check.contains, check.raises, check.test
local bytes, list_of, random = states.bytes, states.list_of, math.random

local function pick(list) return list[random(#list)] end
local function has_like_rows(value) return bytes(value):find('":{"[lm][ia][sp]t?":{"struct"') ~= nil end

local NUMBERS = { 0, -1 / math.huge, 3, 1e6, 0.1, 2 ^ 53, 2 ^ 53 + 2, -2 ^ 63, 2 ^ 64, 1e22, 1e300, 5e-324 }
local TEXTS = { "", "a", "id", "x", "y", "hp", "é", "\255", "a\0b", '"\\', "#1", "#NaN", "##5LL", "#ff0000", "1" }
local RARE = { 0 / 0, math.huge, -math.huge, -12LL, 18446744073709551615ULL, replay.null }
local OTHER_KEYS = { 0, 1, 2, 4, -3, 0.5, 2 ^ 60, math.huge, true, false }
local SCALARS = {
  function() return random() < 0.3 and pick(NUMBERS) or (random() - 0.5) * 10 ^ random(-3, 9) end,
  function() return random() < 0.5 and pick(TEXTS) or "name " .. random(1000) end,
  function() return random() < 0.5 end,
}

-- Returns a function that makes random values of one type.
local function random_type(levels)
  if levels == 0 or random() < 0.6 then return pick(SCALARS) end
  local fields, makers, element = {}, {}, random() < 0.3 and random_type(levels - 1)
  for i = 1, random(0, 6) do fields[i], makers[i] = element and i or pick(TEXTS), element or random_type(levels - 1) end
  return function()
    local value = {}
    for i, key in ipairs(fields) do value[key] = makers[i]() end
    return value
  end
end

local function random_value(levels)
  local choice, value = random(({ 4, 7, 9 })[levels + 1]), {}
  if choice <= 3 then return SCALARS[choice]() end
  if choice == 4 then return pick(RARE) end
  if choice == 5 then return list_of(random(0, 5), function() return random_value(levels - 1) end) end
  if choice <= 7 then
    for _ = 1, random(6) do
      value[pick((choice == 6 or random() < 0.5) and TEXTS or OTHER_KEYS)] = random_value(levels - 1)
    end
    return value
  end
  local make, other = random_type(3), random() < 0.2 and random_type(2)
  for i = 1, random(60, 90) do
    value[choice == 8 and i or random(1000)] = { it = (other and random() < 0.02 and other or make)(), n = i }
  end
  return value
end

local function is_table(value) return type(value) == "table" and value ~= replay.null end

local function ordered_keys(value)
  local keys = plain.keys_of(value)
  table.sort(keys, function(a, b) return json.encode({ [a] = 1 }) < json.encode({ [b] = 1 }) end)
  return keys
end

-- An equal value whose tables were filled in another order, have held other keys, and may have a metatable.
local function rebuilt(value)
  if not is_table(value) then return value end
  local copy, keys, spare = {}, plain.keys_of(value), random() < 0.1 and random(40) or 0
  for i = 1, spare do copy["spare" .. i] = i end
  for i = #keys, 1, -1 do
    local key = table.remove(keys, random(i))
    copy[key] = rebuilt(value[key])
  end
  for i = 1, spare do copy["spare" .. i] = nil end
  return setmetatable(copy, random() < 0.2 and { __index = { x = 1, n = true } } or nil)
end

-- Adds, removes, renames or replaces one member, anywhere in a table.
local function change(value)
  local keys = ordered_keys(value)
  local key = keys[random(math.max(#keys, 1))]
  if is_table(rawget(value, key)) and random() < 0.85 then return change(value[key]) end
  local choice = #keys == 0 and 1 or random(5)
  if choice == 1 then value[pick({ "added", 77777, 0.25 })] = pick(SCALARS)() return end
  if choice == 2 then value[key] = nil return end
  if choice == 3 then value[key], value.renamed = nil, value[key] return end
  local before = json.encode(value[key])
  repeat value[key] = random_value(0) until json.encode(value[key]) ~= before
end

test("random states are stored exactly, hash by their values alone, and show any one change", function()
  local blocks = 0
  for seed = 1, 100 do
    math.randomseed(seed)
    local value = { a = random_value(2), b = random_value(2), none = {} }
    local packed, text, versions = bytes(value), json.encode(value), { value, rebuilt(value) }
    if packed:find('{"list":{"struct"', 1, true) then blocks = blocks + 1 end
    same(states.json_hash(packed), states.json_hash(text))
    if seed % 2 == 0 then cache.forget() end
    assert(bytes(versions[2]) == packed, seed)
    for i = 3, 5 do
      versions[i] = rebuilt(value)
      change(versions[i])
    end
    local hashes, views = states.stored(#versions, function(tick) return versions[tick] end)
    for i, version in ipairs(versions) do
      assert(json.encode(views[i]) == json.encode(version), seed)
      same(hashes[i] == hashes[1], i <= 2)
    end
    same(views[1], value)
    assert(bytes(views[1]) == packed, seed)
  end
  assert(blocks > 10, blocks)
end)

local function unit(id)
  return { id = id, name = "worker", alive = true, at = { x = id, y = 0.5 }, color = { 1, 0, 0 }, effects = {} }
end

test("a record that gains, loses or retypes a key is stored as it is", function()
  local spoilers = {
    function(each) each.burning = false end, function(each) each[1] = 1 end, function(each) each[0] = 1 end,
    function(each) each.id = nil end, function(each) each.id = "7" end, function(each) each.id = 7LL end,
    function(each) each.id = 0 / 0 end, function(each) each.id = -math.huge end, function(each) each.name = 5 end,
    function(each) each.alive = 1 end, function(each) each.alive, each.dead = nil, true end,
    function(each) each.at = 1 end, function(each) each.at.z = 0 end, function(each) each.color[4] = 1 end,
    function(each) each.color[2], each.color[5] = nil, 0 end, function(each) each.effects.slow = 1 end,
    function(each) each.effects = replay.null end,
    function(each) setmetatable(each, { __index = { alive = true } }).alive, each.other = nil, true end,
  }
  local units = list_of(600, unit)
  for _ = 1, 100 do assert(has_like_rows(units)) end
  for _, spoil in ipairs(spoilers) do
    for _, index in ipairs({ 1, 3, 256, 257, 600 }) do
      spoil(units[index])
      same(states.json_hash(bytes(units)), states.json_hash(json.encode(units)))
      assert(not has_like_rows(units))
      units[index] = unit(index)
    end
  end
  units[300], units.extra = nil, unit(300)
  same(states.view(units), units)
end)

test("a ragged list has the same bytes whether or not the compiled loop writes it", function()
  local ragged = require("replay.packed.ragged")
  local put, written = ragged.put, 0
  function ragged.put(at, values, names, first, ...)
    local stop, following = put(at, values, names, first, ...)
    written = written + following - first
    return stop, following
  end
  local function odd_table()
    local value = list_of(random(0, 9), SCALARS[random(3)])
    for _ = 1, random(0, 2) do value[random(0, 12)] = pick({ 1, false }) or nil end
    for i = 1, random() < 0.1 and pick({ 1, 20, 40, 70, 110 }) or 0 do value["k" .. i] = i end
    return value
  end
  for seed = 1, 40 do
    math.randomseed(seed)
    local kinds, value = { random_type(3), random_type(3), random_type(2) }, {}
    for i = 1, 300 do
      local each = { it = pick(kinds)(), burning = random() < 0.2 or nil }
      if random() < 0.1 then each.odd = random() < 0.7 and odd_table() or random_value(1) end
      value[seed % 2 == 0 and i or 3 * i] = random() < 0.5 and each or rebuilt(each)
    end
    local packed, can_put = bytes(value), ragged.can_put
    same(packed:sub(9, 12), "\6\0\0\0")
    same(states.json_hash(packed), states.json_hash(json.encode(value)))
    ragged.can_put = function() return false end
    assert(bytes(value) == packed, seed)
    ragged.can_put = can_put
  end
  ragged.put = put
  assert(written > 4000 or not tally.is_in_place, written)
end)

test("a key that is renamed in every record changes the hash", function()
  local function hash(key) return states.hash(list_of(100, function(id) return { [key] = id } end)) end
  assert(hash("x") ~= hash("y"))
end)

test("types with one hash get a tag each, whichever the process met first", function()
  local names, pair = {}, nil
  for i = 1, math.huge do
    local name = bit.tohex(i * 40503 % 2 ^ 31 * 3 + i * i)
    types.begin()
    local tag = types.tag_of('{"list":{"struct":{"' .. name .. '":"number"}}}')
    pair, names[tag] = names[tag] and names[tag] ~= name and { names[tag], name }, name
    if pair then break end
  end
  local value = list_of(2, function(i) return list_of(100, function(id) return { [pair[i]] = id } end) end)
  local packed = bytes(value)
  same(states.view(value), value)
  cache.forget()
  bytes(value[2])
  assert(bytes(value) == packed)
end)

test("entities by id may come and go", function()
  local units = {}
  math.randomseed(1)
  for tick = 1, 200 do
    for _ = 1, random(0, 6) do units[random(400)] = unit(tick) end
    for _ = 1, random(0, 3) do units[random(400)] = nil end
    local packed = bytes(units)
    same(states.json_hash(packed), states.json_hash(json.encode(units)))
    if tick % 10 == 0 then
      cache.forget()
      assert(bytes(units) == packed)
    end
  end
  assert(has_like_rows(units))
  units[1000], units[print] = unit(1), 1
  raises("state: a function cannot be a key", bytes, units)
  units[print] = nil
  same(states.view(units), units)
end)

test("tables that are sets make few types, and what is remembered is bounded", function()
  local sets = list_of(2000, function(id) return { ["seen" .. id] = true } end)
  same(states.view(sets), sets)
  assert(select(2, bytes(sets):gsub('"struct"', "")) <= 256)
  collectgarbage()
  local before = collectgarbage("count")
  for tick = 1, 400 do bytes({ map = ("x"):rep(100000) .. tick }) end
  collectgarbage()
  assert(collectgarbage("count") - before < 20000)
end)

test("a whole number is printed as one", function()
  states.record("whole.rply", 1, function() return list_of(100, function() return { a = 3, b = 1e6 } end) end,
    { history = true })
  local result = replay.verify("whole.rply", states.game(function()
    return list_of(100, function(id) return { a = id == 5 and 4 or 3, b = id == 5 and 0.5 or 1e6 } end)
  end))
  same(result.fields, { { path = "[4].a", expected = "3", actual = "4" },
    { path = "[4].b", expected = "1000000", actual = "0.5" } })
end)

test("what is not plain data is named by its path", function()
  local units = list_of(100, unit)
  local function refused(text, spoil)
    spoil(units[70])
    raises(text, bytes, { units = units })
    units[70] = unit(70)
  end
  refused("state.units[70].at.x: a function is not plain data", function(each) each.at.x = print end)
  refused("state.units[70].at.owner: the table contains itself", function(each) each.at.owner = each end)
  refused("state.units[70]: a table cannot be a key", function(each) each[each] = 1 end)
  refused("state.units[70].color: a cdata cannot be a key", function(each) each.color = { [1LL] = 1 } end)
  refused("state.units[70]: the table is a proxy", function(each) setmetatable(each, { __newindex = {} }) end)
  refused("state.units[70].effects: the table is a proxy",
    function(each) setmetatable(each.effects, { __index = {}, __newindex = print }) end)
  raises("state[false][5]: a thread is not", bytes, { [false] = { [5] = coroutine.create(print) } })
  units[1].burning = true
  refused("state.units[70].at.owner: the table contains itself", function(each) each.at.owner = each end)
  refused("state.units[70]: the table is a proxy", function(each) setmetatable(each, { __newindex = {} }) end)
  local deep = list_of(100, unit)
  for _ = 1, 125 do deep = { deep } end
  same(states.view(deep), deep)
  raises("over 128 levels", bytes, { deep })
  contains(states.record("spoilt.rply", 3, function(tick) return { {}, tick == 1 and print } end),
    "state[2]: a function")
end)

test("keys are counted in place as `next` counts them", function()
  assert(tally.is_in_place == ffi.abi("gc64"))
  math.randomseed(1)
  for _ = 1, 100 do
    for i = 1, 50 do
      local each = {}
      for _ = 1, random(0, 2 ^ random(7)) do
        each[random() < 0.5 and random(0, 20) or "k" .. random(40)] = pick({ false, true, 0 / 0, -1, "", each })
        if random() < 0.3 then each[random() < 0.5 and random(0, 20) or "k" .. random(40)] = nil end
      end
      tally.tables[i] = each
    end
    same(tally.keys(50), tally.by_next(50))
  end
end)

test("the bytes are the same without the compiler", function()
  local value = { units = list_of(300, unit), sparse = { [5] = "x" } }
  local packed = bytes(value)
  jit.off()
  jit.flush()
  assert(bytes(value) == packed)
  jit.on()
end)

test("a large state makes no garbage, even after a long time with a small one", function()
  for _ = 1, 100000 do bytes({ {} }) end
  local by_id, ragged = {}, list_of(2000, unit)
  for id = 1, 2000 do by_id[3 * id], ragged[id].burning = unit(id), id % 3 == 0 or nil end
  local garbage = states.garbage_of({ like = list_of(2000, unit), by_id = by_id, ragged = ragged })
  assert(garbage < 1000, garbage)
end)

test("no loop over a table's keys is compiled", function()
  local util, compiled = require("jit.util"), {}
  local function note(_, func, position)
    local place = util.funcinfo(func, position)
    local file = place.source and place.source:match("^@(.*/replay/.*)")
    if file then compiled[file .. ":" .. place.currentline] = true end
  end
  jit.flush()
  jit.attach(note, "record")
  for i = 1, 1000 do
    state.encode({ a = i, b = { 1, 2, 3 }, [i] = true }, "state")
    state.encode({ list_of(70, unit), [i + 2] = {} }, "state")
  end
  jit.attach(note)
  assert(next(compiled))
  for _, place in ipairs(plain.keys_of(compiled)) do
    local file, number = place:match("(.*):(%d+)")
    local lines = io.lines(file)
    for _ = 2, tonumber(number) do lines() end
    local line = lines()
    assert(not line:find("%f[%w]next[,(]") and not line:find(" in pairs%("), place)
  end
end)

test("only a small state with no list of records is text", function()
  local function is_text(value) return type(state.encode(value, "state")) == "string" end
  assert(is_text(5) and is_text({ score = 1, at = { x = 1, y = 2 }, dice = { 1, 2 } }))
  assert(not is_text({ units = {} }) and not is_text({ { id = 1 } }) and not is_text(list_of(33, tostring)))
end)
