-- What JSON lacks is stored as text that starts with "#": the keys "#17" and "#true", and the values
-- "#NaN", "#Infinity", "#12LL" and "#bytes:ff00". A string that reads like one of those gets another "#".

local ffi = require("ffi")
local bit = require("bit")

local byte, char, find, format, match, sub =
  string.byte, string.char, string.find, string.format, string.match, string.sub

local literals = {}

local HASH = byte("#")
local int64, uint64 = ffi.typeof("int64_t"), ffi.typeof("uint64_t")
local NOT_FINITE = { NaN = 0 / 0, Infinity = math.huge, ["-Infinity"] = -math.huge }
local WORDS = { ["true"] = true, ["false"] = false }
literals.NOT_FINITE, literals.WORDS = NOT_FINITE, WORDS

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

-- LuaJIT compiles a loop over bytes, but no pattern.
local function is_utf8(text)
  local awaited, least, most = 0, 0x80, 0xbf  -- How many bytes a character still needs, and the range of the next.
  for i = 1, #text do
    local code = byte(text, i)
    if awaited > 0 then
      if code < least or code > most then return false end
      awaited, least, most = awaited - 1, 0x80, 0xbf
    elseif code >= 0x80 then
      if code < 0xc2 or code > 0xf4 then return false end
      awaited = code < 0xe0 and 1 or code < 0xf0 and 2 or 3
      -- These exclude longer forms than needed, surrogates, and all above U+10FFFF.
      least = code == 0xe0 and 0xa0 or code == 0xf0 and 0x90 or 0x80
      most = code == 0xed and 0x9f or code == 0xf4 and 0x8f or 0xbf
    end
  end
  return awaited == 0
end

local HEX = {}
for code = 0, 255 do HEX[code] = bit.tohex(code, 2) end

---@type fun(bytes: string): string
function literals.hex_of(bytes)
  local pairs_of_digits = {}
  for i = 1, #bytes do pairs_of_digits[i] = HEX[byte(bytes, i)] end
  return table.concat(pairs_of_digits)
end

-- Returns the text that a string is stored as.
---@type fun(text: string, is_key: boolean?): string
function literals.of_string(text, is_key)
  if not is_utf8(text) then return "#bytes:" .. literals.hex_of(text) end
  return reads_as_literal(text, is_key) and "#" .. text or text
end

-- Returns a JSON number, or else a literal. LuaJIT formats numbers itself, so the locale has no part in this.
---@type fun(number: number): string
function literals.of_number(number)
  if number ~= number then return "#NaN" end
  if number == math.huge then return "#Infinity" end
  if number == -math.huge then return "#-Infinity" end
  if number == 0 then return 1 / number < 0 and "-0.0" or "0" end
  if number == bit.tobit(number) then return format("%d", number) end
  if number % 1 == 0 then return format(math.abs(number) <= 2 ^ 53 and "%.0f" or "%.16e", number) end
  local short = format("%.15g", number)
  return tonumber(short) == number and short or format("%.17g", number)
end

-- Returns nil for cdata that is no 64-bit integer.
---@type fun(value: ffi.cdata*): string?
function literals.of_integer(value)
  return (ffi.istype(int64, value) or ffi.istype(uint64, value)) and "#" .. tostring(value) or nil
end

-- Returns the name that a table's key is stored under, or nil if it can have none.
---@type fun(key: any): string?
function literals.of_key(key)
  local kind = type(key)
  if kind == "string" then return literals.of_string(key, true) end
  if kind == "boolean" then return "#" .. tostring(key) end
  if kind ~= "number" then return nil end
  local text = literals.of_number(key)
  return byte(text) == HASH and text or "#" .. text
end

-- Returns the value or the key that a stored text stands for.
---@type fun(text: string, is_key: boolean?): any
function literals.read(text, is_key)
  if not reads_as_literal(text, is_key) then return text end
  if byte(text, 2) == HASH then return sub(text, 2) end
  return literal(sub(text, 2), is_key)
end

return literals
