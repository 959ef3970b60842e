local ffi = require("ffi")
local check = require("check")
local json = require("replay.json")

local same, raises, test = check.same, check.raises, check.test

local function comes_back(value) same(json.decode(json.encode(value)), value) end

test("plain values are plain JSON, with sorted keys", function()
  same(json.encode({ z = { 1, 2.5, "x" }, a = true, m = { json.null }, e = {} }),
    '{"a":true,"e":[],"m":[null],"z":[1,2.5,"x"]}')
  same(json.encode({ color = "#ff0000", ["#tag"] = "#12" }), '{"#tag":"#12","color":"#ff0000"}')
end)

test("the text does not depend on how a table was filled", function()
  local forwards, backwards = {}, { gone = 1 }
  for i = 1, 100 do forwards[i], forwards["k" .. i] = i, i end
  for i = 100, 1, -1 do backwards[i], backwards["k" .. i] = i, i end
  backwards.gone = nil
  same(json.encode(forwards), json.encode(backwards))
  same(json.encode({ [3] = "c", [2] = "b", [1] = "a" }), '["a","b","c"]')
end)

test("sparse tables and other keys come back", function()
  same(json.encode({ 1, nil, 3 }), '{"#1":1,"#3":3}')
  comes_back({ [0] = "zero", "one", ["1"] = "text", [-2] = 1, [0.5] = 2, [true] = 3, [false] = false })
  comes_back({ [1e300] = 1, [math.huge] = 2, [1e-7] = 3, [2 ^ 40] = {}, ["\255"] = 4 })
end)

test("text that reads like a literal stays text", function()
  for _, text in ipairs({ "#1", "##1", "#true", "#NaN", "###Infinity", "#5LL", "#bytes:00", "#bytes:0", "#", "" }) do
    comes_back({ [text] = text })
  end
end)

test("every number comes back to the bit", function()
  comes_back({ 0, -1 / math.huge, 0.1, 1 / 3, 2 ^ 53, 2 ^ 53 + 2, -2 ^ 63, 2 ^ 64, 5e-324, 1.7976931348623157e308 })
  comes_back({ 0 / 0, math.huge, -math.huge })
  local bits = ffi.new("union { uint32_t halves[2]; double number; }")
  for _ = 1, 50000 do
    bits.halves[0], bits.halves[1] = math.random(0, 2 ^ 32 - 1), math.random(0, 0x7fefffff)
    comes_back(bits.number)
  end
end)

test("64-bit integers keep their type", function()
  comes_back({ 18446744073709551615ULL, -9223372036854775807LL - 1, 0LL, 7ULL })
end)

test("any string comes back", function()
  local every_byte = ""
  for code = 0, 255 do every_byte = every_byte .. string.char(code) end
  comes_back({ every_byte, every_byte:sub(1, 128), "é€😀", "\237\160\128", "\192\128", "é\195" })
  same(json.encode("é€😀"), '"é€😀"')
  same(json.encode("\237\160\128"), '"#bytes:eda080"')
end)

test("others' JSON is read", function()
  same(json.decode(' { "a" : [ 1E2 , -0.5e-1, { } ] ,\n"\\u00e9\\u20ac\\ud83d\\ude00\\u0041\\/\\n":false } '),
    { a = { 100, -0.05, {} }, ["é€😀A/\n"] = false })
  assert(json.decode("[null]")[1] == json.null)
  for _, text in ipairs({ "", "[1,]", "[1 2]", '{"a"}', '{"a":1,}', '"open', '"\\x"', "0x10", "nan", "1 1", "[" }) do
    raises("not valid JSON", json.decode, text)
  end
  raises("less nesting", json.decode, ("["):rep(1000))
end)

test("others' infinities and NaN are read", function()
  same(json.decode("[Infinity,-Infinity,NaN,1e999]"), { math.huge, -math.huge, 0 / 0, math.huge })
end)

test("a proxy in a state is refused, since its contents are out of reach", function()
  local hidden = { gold = 5 }
  local proxy = setmetatable({}, { __index = hidden, __newindex = hidden })
  raises("state.purse: the table is a proxy", json.encode, { purse = proxy }, "state", true)
  raises("the table is a proxy", json.encode, setmetatable({ id = 1 }, getmetatable(proxy)), "state", true)
  json.encode({ unit = setmetatable({}, { __index = { speak = print } }) }, "state", true)
  same(json.encode(proxy), "[]")
end)

test("what is not plain data is named by its path", function()
  local unit = { id = 1 }
  comes_back({ unit, unit })
  unit.squad = { members = { unit } }
  raises("state.units[1].squad.members[1]: the table contains itself", json.encode, { units = { unit } }, "state")
  raises("state.on_hit: a function is not plain data", json.encode, { on_hit = print }, "state")
  raises("state.seen: a table cannot be a key", json.encode, { seen = { [unit] = true } }, "state")
  raises("a cdata is not plain data", json.encode, ffi.new("float[2]"))
  local deep = {}
  for _ = 1, 200 do deep = { deep } end
  raises("over 128 levels", json.encode, deep)
end)
