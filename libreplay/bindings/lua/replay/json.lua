-- Lua values as JSON text and back, with nothing lost but metatables and the bits of a NaN.

local bit = require("bit")
local folder = (...):match(".*%.")
local literals = require(folder .. "literals")
local plain = require(folder .. "plain")

local byte, char, find, format, match, sub =
  string.byte, string.char, string.find, string.format, string.match, string.sub
local NOT_FINITE, WORDS = literals.NOT_FINITE, literals.WORDS

local json = { null = plain.null }

-- Writing

local HASH = byte("#")

local function is_simple(text)
  for i = 1, #text do
    local code = byte(text, i)
    if code < 32 or code > 126 or code == 34 or code == HASH or code == 92 then return false end
  end
  return true
end

local function escape(letter)
  return (letter == '"' or letter == "\\") and "\\" .. letter or format("\\u%04x", byte(letter))
end

---@type fun(text: string): string
function json.quoted(text)
  -- Few texts need an escape, and a pattern takes ten times as long as this loop.
  for i = 1, #text do
    local code = byte(text, i)
    if code < 32 or code == 34 or code == 92 then return '"' .. text:gsub('[%z\1-\31"\\]', escape) .. '"' end
  end
  return '"' .. text .. '"'
end

-- The same few keys come again and again, so the first thousand are remembered.
local key_names, key_count = {}, 0

local function key_name(key, path, depth)
  local name = plain.name_of(key, path, depth)
  if type(key) ~= "string" then return '"' .. name .. '":' end
  name = json.quoted(name) .. ":"
  if key_count < 1000 and #key < 64 then key_names[key], key_count = name, key_count + 1 end
  return name
end

local write

local function write_object(value, out, n, path, depth)
  local names, keys = plain.keys_of(value), {}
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
  local length = plain.list_length(value)
  plain.enter(value, length == 0, path, depth)
  if not length then return write_object(value, out, n, path, depth) end
  for i = 1, length do
    out[n + 1], path[depth + 1] = i == 1 and "[" or ",", i
    n = write(value[i], out, n + 1, path, depth + 1)
  end
  out[n + 1] = length == 0 and "[]" or "]"
  return n + 1
end

-- Appends to the `n` pieces in `out`, and returns their new number.
function write(value, out, n, path, depth)
  local kind = type(value)
  local text
  if kind == "number" then
    text = literals.of_number(value)
    if byte(text) == HASH then text = '"' .. text .. '"' end
  elseif kind == "string" then
    text = is_simple(value) and '"' .. value .. '"' or json.quoted(literals.of_string(value))
  elseif kind == "boolean" then
    text = value and "true" or "false"
  elseif kind == "nil" or rawequal(value, plain.null) then
    text = "null"
  elseif kind == "table" then
    return write_table(value, out, n, path, depth)
  else
    text = '"' .. (kind == "cdata" and literals.of_integer(value) or plain.refuse_value(value, path, depth)) .. '"'
  end
  out[n + 1] = text
  return n + 1
end

-- `what` names the value in an error.
---@type fun(value: any, what: string?, refuses_proxies: boolean?): string
function json.encode(value, what, refuses_proxies)
  local out = {}
  write(value, out, 0, { [0] = what or "value", root = value, refuses_proxies = refuses_proxies }, 0)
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
  -- LuaJIT compiles a plain search, but no pattern.
  local stop = find(text, '"', at + 1, true) or expected(text, at, "a closing quote")
  local value = sub(text, at + 1, stop - 1)
  local escape_at = find(value, "\\", 1, true)
  if escape_at then
    stop, value = at + escape_at, sub(value, 1, escape_at - 1)
    local pieces = { value }
    repeat
      pieces[#pieces + 1], at = read_escape(text, stop)
      stop = find(text, '["\\]', at) or expected(text, at, "a closing quote")
      pieces[#pieces + 1] = sub(text, at, stop - 1)
    until byte(text, stop) == 34
    value = table.concat(pieces)
  end
  return literals.read(value, is_key), stop + 1
end

-- Returns a 64-bit integer for digits that no Lua number holds, and otherwise nil.
local function wide_integer(word)
  if not find(word, "^%-?%d+$") or format("%.0f", tonumber(word)) == word then return nil end
  local literal = word .. (byte(word) == byte("-") and "LL" or "ULL")
  local number = literals.read("#" .. literal)
  return tostring(number) == literal and number or nil
end

-- Most numbers are short and whole, and need no pattern. Returns nil for any other.
local function read_short_integer(text, from)
  local number, at, code = 0, from, byte(text, from)
  while code and code >= 48 and code <= 57 do
    number, at = number * 10 + (code - 48), at + 1
    code = byte(text, at)
  end
  local is_over = code == 44 or code == 93 or code == 125  -- A comma or a closing bracket.
  return is_over and at > from and at - from < 16 and number or nil, at
end

local read

local function read_table(text, at, closing, depth, is_exact)
  if depth > 2 * plain.DEEPEST then expected(text, at, "less nesting") end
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
    value[key], at = read(text, at, depth + 1, is_exact)
    at, code = skip_space(text, at)
    if code == closing then break end
    at = code == byte(",") and at + 1 or expected(text, at, "a comma or " .. char(closing))
  end
  return value, at + 1
end

function read(text, from, depth, is_exact)
  local at, code = skip_space(text, from)
  if code == 34 then return read_string(text, at, false) end
  if code == byte("[") then return read_table(text, at, byte("]"), depth, is_exact) end
  if code == byte("{") then return read_table(text, at, byte("}"), depth, is_exact) end
  local integer, after = read_short_integer(text, at)
  if integer then return integer, after end
  local word = match(text, "^[%w.+-]*", at)
  if word == "null" then return plain.null, at + 4 end
  if WORDS[word] ~= nil then return WORDS[word], at + #word end
  if NOT_FINITE[word] then return NOT_FINITE[word], at + #word end
  local number = find(word, "^%-?%d[%d.eE+-]*$") and tonumber(word) or expected(text, at, "a value")
  return is_exact and math.abs(number) >= 2 ^ 53 and wide_integer(word) or number, at + #word
end

-- A state is read with `is_exact`, since its FFI structs may hold 64-bit integers.
---@type fun(text: string, is_exact: boolean?): any
function json.decode(text, is_exact)
  local value, after = read(text, 1, 0, is_exact)
  local at, code = skip_space(text, after)
  if code then expected(text, at, "the end") end
  return value
end

return json
