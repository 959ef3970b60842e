-- The bytes of the packed value that is being written. A place is an offset, since the bytes may move.

local ffi = require("ffi")
local here = (...):match(".*%.")
local cache = require(here .. "cache")
local types = require(here .. "types")
local literals = require(here:match("(.*%.).+%.") .. "literals")

local cast, copy, find = ffi.cast, ffi.copy, string.find

local buffer = { MOST_BYTES = 2 ^ 30 }

local BYTES, WORD, NUMBER = ffi.typeof("uint8_t*"), ffi.typeof("uint32_t*"), ffi.typeof("double*")
local capacity = 4096
local memory = { ffi.new("uint8_t[?]", capacity) }

local function grow(size)
  if size > buffer.MOST_BYTES then error("replay: the state is past 1 GiB; leave out what can be computed", 0) end
  local larger = ffi.new("uint8_t[?]", size * 1.5)
  copy(larger, memory[1], capacity)
  memory[1], capacity = larger, math.floor(size * 1.5)
end

---@type fun(): integer
function buffer.capacity() return capacity end

-- Returns a pointer to `size` bytes at a place. It is valid until the next call.
---@type fun(at: integer, size: integer): ffi.cdata*
local function room(at, size)
  if at + size > capacity then grow(at + size) end
  return cast(BYTES, memory[1]) + at
end
buffer.room = room

-- These write at a place, and return the place after it.

---@type fun(at: integer, word: integer): integer
function buffer.put_word(at, word)
  cast(WORD, room(at, 4))[0] = word
  return at + 4
end

---@type fun(at: integer, byte: integer): integer
function buffer.put_byte(at, byte)
  room(at, 1)[0] = byte
  return at + 1
end

---@type fun(at: integer, bytes: string): integer
function buffer.put_bytes(at, bytes)
  copy(room(at, #bytes), bytes, #bytes)
  return at + #bytes
end

---@type fun(at: integer, text: string): integer
function buffer.put_text(at, text)
  local to = room(at, 4 + #text)
  cast(WORD, to)[0] = #text
  copy(to + 4, text, #text)
  return at + 4 + #text
end

-- Fills in the 12 bytes that begin a block, before a value that has `tag` and ends at `stop`.
---@type fun(start: integer, tag: integer, stop: integer): integer
function buffer.end_block(start, tag, stop)
  local words = cast(WORD, room(start, 12))
  words[0], words[1], words[2] = types.BLOCK, stop - start - 8, tag
  return stop
end

local stored = cache.new()

local function learn(text)
  stored[text] = (find(text, "^#") or find(text, "[\128-\255]")) and literals.of_string(text) or text
  cache.count(text)
  return stored[text]
end

-- Writes one of the game's strings, as the text that it is stored as.
---@type fun(at: integer, text: string): integer
function buffer.put_string(at, text) return (buffer.put_text(at, stored[text] or learn(text))) end

-- Writes a number, a string or a boolean with its tag. No call here is a tail call, since a trace may have only a few.
---@type fun(at: integer, value: number|string|boolean): integer
function buffer.put_scalar(at, value)
  if type(value) == "string" then return (buffer.put_string(buffer.put_word(at, types.TEXT), value)) end
  if type(value) == "boolean" then return (buffer.put_byte(buffer.put_word(at, types.BOOL), value and 1 or 0)) end
  if value - value ~= 0 then return (buffer.put_text(buffer.put_word(at, types.TEXT), literals.of_number(value))) end
  local to = room(at, 12)
  cast(WORD, to)[0], cast(NUMBER, to + 4)[0] = types.NUMBER, value
  return at + 12
end

return buffer
