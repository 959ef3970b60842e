-- Lua values as JSON and back, with nothing lost but metatables and the bits of a NaN.
--
-- What JSON lacks is written as text that starts with "#": the keys "#17" and "#true", and the values
-- "#NaN", "#Infinity", "#12LL" and "#bytes:ff00". A string that reads like one of those gets another "#".

local ffi = require("ffi")
local bit = require("bit")
local jit = require("jit")

local byte, char, find, format, match, sub =
  string.byte, string.char, string.find, string.format, string.match, string.sub

local json = {}

json.null = setmetatable({}, { __tostring = function() return "null" end })

-- The library refuses JSON that is nested much deeper.
local DEEPEST = 128
local HASH = byte("#")
local int64, uint64 = ffi.typeof("int64_t"), ffi.typeof("uint64_t")
local NOT_FINITE = { NaN = 0 / 0, Infinity = math.huge, ["-Infinity"] = -math.huge }
local WORDS = { ["true"] = true, ["false"] = false }

-- Returns the value that the text after a "#" stands for, or nil.
local function literal(text, is_key)
  if is_key and WORDS[text] ~= nil then return WORDS[text] end
  if is_key and find(text, "^%-?%d[%d.e+-]*$") then return tonumber(text) end
  if NOT_FINITE[text] and not (is_key and text == "NaN") then return NOT_FINITE[text] end
  local hex = match(text, "^bytes:(%x*)$")
  if hex and #hex % 2 == 0 then return (hex:gsub("..", function(pair) return char(tonumber(pair, 16)) end)) end
  local sign, digits, unsigned = match(text, "^(%-?)(%d+)(U?)LL$")
  if not digits or is_key then return nil end
  local number = unsigned == "U" and uint64() or int64()
  for i = 1, #digits do number = number * 10 + (byte(digits, i) - 48) end
  return sign == "-" and -number or number
end

local function reads_as_literal(text, is_key)
  return byte(text) == HASH and literal(match(text, "^#+(.*)"), is_key) ~= nil
end

-- Writing

local UTF8_SEQUENCES = {
  "^[\194-\223][\128-\191]", "^\224[\160-\191][\128-\191]", "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]", "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]", "^\244[\128-\143][\128-\191][\128-\191]",
}

local function is_utf8(text)
  local at = find(text, "[\128-\255]")
  while at do
    local last
    for _, sequence in ipairs(UTF8_SEQUENCES) do last = last or select(2, find(text, sequence, at)) end
    if not last then return false end
    at = find(text, "[\128-\255]", last + 1)
  end
  return true
end

local function is_plain(text)
  for i = 1, #text do
    local code = byte(text, i)
    if code < 32 or code > 126 or code == 34 or code == HASH or code == 92 then return false end
  end
  return true
end

local function escape(letter)
  return (letter == '"' or letter == "\\") and "\\" .. letter or format("\\u%04x", byte(letter))
end

local function string_text(text, is_key)
  if is_plain(text) then return '"' .. text .. '"' end
  if not is_utf8(text) then
    return '"#bytes:' .. text:gsub(".", function(each) return bit.tohex(byte(each), 2) end) .. '"'
  end
  return (reads_as_literal(text, is_key) and '"#' or '"') .. text:gsub('[%z\1-\31"\\]', escape) .. '"'
end

-- LuaJIT formats and reads numbers itself, so the locale has no part in this.
local function number_text(number)
  if number ~= number then return '"#NaN"' end
  if number == math.huge then return '"#Infinity"' end
  if number == -math.huge then return '"#-Infinity"' end
  if number == 0 then return 1 / number < 0 and "-0.0" or "0" end
  if number % 1 == 0 then return format(math.abs(number) <= 2 ^ 53 and "%.0f" or "%.16e", number) end
  local short = format("%.15g", number)
  return tonumber(short) == number and short or format("%.17g", number)
end

local function refuse(path, depth, problem)
  local place = path[0]
  for i = 1, math.min(depth, 12) do
    local key = path[i]
    place = place .. (type(key) == "string" and "." .. key or "[" .. tostring(key) .. "]")
  end
  error(format("replay: %s%s: %s", place, depth > 12 and "..." or "", problem), 0)
end

-- The same few keys come again and again, so the first thousand are remembered.
local key_names, key_count = {}, 0

local function key_name(key, path, depth)
  local kind = type(key)
  if kind == "string" then
    local name = string_text(key, true) .. ":"
    if key_count < 1000 and #key < 64 then key_names[key], key_count = name, key_count + 1 end
    return name
  end
  if kind == "boolean" then return '"#' .. tostring(key) .. '":' end
  if kind ~= "number" then refuse(path, depth, "a " .. kind .. " cannot be a key; use an id") end
  local text = number_text(key)
  return byte(text) == 34 and text .. ":" or '"#' .. text .. '":'
end

-- `#value` may be any border of a table with holes, so every key is counted.
local function list_length(value)
  local count, highest = 0, 0
  for key in next, value do
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then return nil end
    count, highest = count + 1, math.max(highest, key)
  end
  return count == highest and count or nil
end

local function keys_of(value)
  local keys, count = {}, 0
  for key in next, value do
    count = count + 1
    keys[count] = key
  end
  return keys
end

-- LuaJIT 2.1 of March 2022 now and then compiles a loop over `next` into one that gives the wrong keys.
jit.off(list_length)
jit.off(keys_of)

local function is_proxy(value, is_empty)
  local meta = debug.getmetatable(value)
  if not meta then return false end
  local writes = rawget(meta, "__newindex")
  return type(writes) == "table" or (is_empty and (rawget(meta, "__pairs") or (writes and rawget(meta, "__index"))))
end

local write

local function write_object(value, out, n, path, depth)
  local names, keys = keys_of(value), {}
  for i = 1, #names do
    local name = key_names[names[i]] or key_name(names[i], path, depth)
    keys[name] = names[i]
    names[i] = name
  end
  -- The order of `next` differs from one process to another.
  table.sort(names)
  for i = 1, #names do
    local key = keys[names[i]]
    out[n + 1], out[n + 2], path[depth + 1] = i == 1 and "{" or ",", names[i], key
    n = write(rawget(value, key), out, n + 2, path, depth + 1)
  end
  out[n + 1] = "}"
  return n + 1
end

local function write_table(value, out, n, path, depth)
  if path[value] then refuse(path, depth, "the table contains itself; refer to it by an id") end
  if depth == DEEPEST then refuse(path, depth, "it is nested over 128 levels deep; flatten it") end
  path[value] = true
  local length = list_length(value)
  if path.refuses_proxies and is_proxy(value, length == 0) then
    refuse(path, depth, "the table is a proxy, whose contents would not be hashed; give the table behind it")
  end
  if length then
    for i = 1, length do
      out[n + 1], path[depth + 1] = i == 1 and "[" or ",", i
      n = write(value[i], out, n + 1, path, depth + 1)
    end
    n = n + 1
    out[n] = length == 0 and "[]" or "]"
  else
    n = write_object(value, out, n, path, depth)
  end
  path[value] = nil
  return n
end

-- Appends to the `n` pieces in `out`, and returns their new number. `path` lists the keys that lead
-- to the value, and also holds the tables on the way as keys.
function write(value, out, n, path, depth)
  local kind, text = type(value)
  if kind == "number" then
    text = number_text(value)
  elseif kind == "string" then
    text = string_text(value, false)
  elseif kind == "boolean" then
    text = value and "true" or "false"
  elseif kind == "nil" or rawequal(value, json.null) then
    text = "null"
  elseif kind == "table" then
    return write_table(value, out, n, path, depth)
  elseif kind == "cdata" and (ffi.istype(int64, value) or ffi.istype(uint64, value)) then
    text = '"#' .. tostring(value) .. '"'
  else
    refuse(path, depth, "a " .. kind .. " is not plain data; leave it out, or store what it is made from")
  end
  out[n + 1] = text
  return n + 1
end

-- `what` names the value in an error. Only a recorder refuses proxies, since stored replays with such
-- hashes have to go on verifying.
function json.encode(value, what, refuses_proxies)
  local out = {}
  write(value, out, 0, { [0] = what or "value", refuses_proxies = refuses_proxies }, 0)
  return table.concat(out)
end

-- Reading

local function expected(text, at, what)
  error(format("replay: not valid JSON: expected %s at byte %d, found %q", what, at, sub(text, at, at + 20)), 0)
end

local function skip_space(text, at)
  local code = byte(text, at)
  while code == 32 or code == 10 or code == 13 or code == 9 do
    at = at + 1
    code = byte(text, at)
  end
  return at, code
end

local function utf8_of(code)
  if code < 0x80 then return char(code) end
  local tail, room = "", 0x40
  repeat
    tail, code, room = char(0x80 + code % 0x40) .. tail, bit.rshift(code, 6), room / 2
  until code < room
  return char(0x100 - 2 * room + code) .. tail
end

local ESCAPES = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function read_escape(text, at)
  local simple = ESCAPES[sub(text, at + 1, at + 1)]
  if simple then return simple, at + 2 end
  local high, low = match(text, "^\\u([dD][89abAB]%x%x)\\u([dD][c-fC-F]%x%x)", at)
  if high then
    return utf8_of(0x10000 + (tonumber(high, 16) - 0xd800) * 0x400 + tonumber(low, 16) - 0xdc00), at + 12
  end
  return utf8_of(tonumber(match(text, "^\\u(%x%x%x%x)", at) or expected(text, at, "an escape"), 16)), at + 6
end

local function read_string(text, at, is_key)
  if byte(text, at) ~= 34 then expected(text, at, "text in double quotes") end
  local stop = find(text, '["\\]', at + 1) or expected(text, at, "a closing quote")
  local value = sub(text, at + 1, stop - 1)
  if byte(text, stop) ~= 34 then
    local pieces = { value }
    repeat
      pieces[#pieces + 1], at = read_escape(text, stop)
      stop = find(text, '["\\]', at) or expected(text, at, "a closing quote")
      pieces[#pieces + 1] = sub(text, at, stop - 1)
    until byte(text, stop) == 34
    value = table.concat(pieces)
  end
  if not reads_as_literal(value, is_key) then return value, stop + 1 end
  if byte(value, 2) == HASH then return sub(value, 2), stop + 1 end
  return literal(sub(value, 2), is_key), stop + 1
end

local read

local function read_table(text, at, closing, depth)
  if depth > 2 * DEEPEST then expected(text, at, "less nesting") end
  local value, count, code = {}, 0
  at, code = skip_space(text, at + 1)
  while code ~= closing or count > 0 do
    count = count + 1
    local key = count
    if closing == byte("}") then
      key, at = read_string(text, skip_space(text, at), true)
      at, code = skip_space(text, at)
      at = code == byte(":") and at + 1 or expected(text, at, "a colon")
    end
    value[key], at = read(text, at, depth + 1)
    at, code = skip_space(text, at)
    if code == closing then break end
    at = code == byte(",") and at + 1 or expected(text, at, "a comma or " .. char(closing))
  end
  return value, at + 1
end

function read(text, from, depth)
  local at, code = skip_space(text, from)
  if code == 34 then return read_string(text, at, false) end
  if code == byte("[") then return read_table(text, at, byte("]"), depth) end
  if code == byte("{") then return read_table(text, at, byte("}"), depth) end
  local word = match(text, "^[%w.+-]*", at)
  if word == "null" then return json.null, at + 4 end
  if WORDS[word] ~= nil then return WORDS[word], at + #word end
  if NOT_FINITE[word] then return NOT_FINITE[word], at + #word end
  return find(word, "^%-?%d[%d.eE+-]*$") and tonumber(word) or expected(text, at, "a value"), at + #word
end

function json.decode(text)
  local value, after = read(text, 1, 0)
  local at, code = skip_space(text, after)
  if code then expected(text, at, "the end") end
  return value
end

return json
