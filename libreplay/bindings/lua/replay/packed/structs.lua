-- Writes FFI structs and arrays as blocks, with code that is generated for each type. Only the bytes of fields are
-- copied, so no padding and no address reaches the hash.

local ffi = require("ffi")
local bit = require("bit")
local jit = require("jit")
local here = (...):match(".*%.")
local folder = here:match("(.*%.).+%.")
local buffer = require(here .. "buffer")
local ctypes = require(here .. "ctypes")
local types = require(here .. "types")
local json = require(folder .. "json")
local plain = require(folder .. "plain")

local cast = ffi.cast

local structs = {}

local BYTES = ffi.typeof("const uint8_t*")
-- By the id of a type: what the game has said of its fields, its writer, and how cdata of it is written.
local descriptions, writers, wholes = {}, {}, {}
local are_readable

-- Generating

-- The first function writes one struct, and the second a run of values from `from + offset`. Both return the place
-- after them. `call` has what the code needs for an error, and for the values that the game's functions return.
local WRITER = [[
local ffi, bit, room, parts = ...
local cast, copy, band, lshift, rshift, arshift, min = ffi.cast, ffi.copy, bit.band, bit.lshift, bit.rshift,
  bit.arshift, math.min
local U8, U16 = ffi.typeof("uint8_t*"), ffi.typeof("uint16_t*")
local U32, U64 = ffi.typeof("int32_t*"), ffi.typeof("int64_t*")
local function one(from, offset, at, call)
  local to
  %s
  return at
end
return function(value, at, call) return (one(cast(U8, value), 0, at, call)) end, function(from, offset, count, at, call)
  %s
end]]
local LOOP = "for i = 0, count - 1 do at = one(from, offset + i * %d, at, call) end return at"
local ONE_COPY = "copy(room(at, count * %d), from + offset, count * %d) return at + count * %d"
-- A float is read as bits. LuaJIT could take an unusual NaN for a value of another type.
local FLOATS = {
  [4] = "do local v = cast(U32, from + offset + %d)[0] " ..
    "cast(U32, to + %d)[0] = band(v, 0x7fffffff) > 0x7f800000 and 0x7fc00000 or v end",
  [8] = "do local v = cast(U64, from + offset + %d)[0] " ..
    "cast(U64, to + %d)[0] = band(v, 0x7fffffffffffffffLL) > 0x7ff0000000000000LL and 0x7ff8000000000000LL or v end",
}
local COPY = "cast(U%d, to + %d)[0] = cast(U%d, from + offset + %d)[0]"
local MOST_UNROLLED_LINES = 32

local REMEDY = "; say what it means with replay.describe"

local function integer_text(ctype) return ('"%sint%d"'):format(ctype.is_signed and "" or "u", ctype.size * 8) end

local function enum_text(ctype)
  local names, is_named = {}, {}
  for _, each in ipairs(ctypes.names_of(ctype)) do
    if not is_named[each.number] then table.insert(names, ('"%d":"%s"'):format(each.number, each.name)) end
    is_named[each.number] = true
  end
  return ('{"enum":%s,"names":{%s}}'):format(integer_text(ctype), table.concat(names, ","))
end

-- Collects the code of a writer. The values since the last part of varying size share one call of `room`.
local Code = {}
Code.__index = Code

function Code:line(text, ...) table.insert(self.lines, text:format(...)) end

-- Returns the offset of `size` more bytes from `to`.
function Code:take(size)
  if self.size == 0 then
    self:line("")
    self.room_line = #self.lines
  end
  self.size = self.size + size
  self.lines[self.room_line] = ("to = room(at, %d)"):format(self.size)
  return self.size - size
end

function Code:advance()
  self:line("at = at + %d", self.size)
  self.size = 0
end

-- Returns an expression for a Lua value.
function Code:part(value)
  table.insert(self.parts, value)
  return ("parts[%d]"):format(#self.parts)
end

local function refuse(name, problem) error({ name = name, problem = problem }) end

local writer_of, add_value

local function add_bit_field(code, field, offset, name)
  local ctype, above = field.type, 32 - field.shift - field.width
  if ctype.size > 4 or field.shift + field.width > ctype.size * 8 then
    refuse(name, "LuaJIT cannot read this bit field" .. REMEDY)
  end
  local is_bool = ctype.kind == "bool"
  code:line("cast(%s, to + %d)[0] = %s(lshift(cast(U%d, from + offset + %d)[0], %d), %d)", is_bool and "U8" or "U32",
    code:take(is_bool and 1 or 4), ctype.is_signed and not is_bool and "arshift" or "rshift", ctype.size * 8, offset,
    above, 32 - field.width)
  return is_bool and '"bool"' or integer_text({ is_signed = ctype.is_signed, size = 4 })
end

-- Returns what is wrong with a count of elements, if anything.
local function count_problem(count, most, is_null)
  if count < 0 or count > most or count % 1 ~= 0 then
    return ("its count is %s, and must be from 0 to %d; mend the count"):format(count, most)
  end
  return is_null and count > 0 and ("it is a null pointer, but its count is %d; mend the count"):format(count)
end

local function refuse_field(call, name, problem)
  call.path[call.depth + 1] = name
  plain.refuse(call.path, call.depth + 1, problem)
end

-- An array or a pointer, whose count is in the field `count_name` of the struct at `start`.
local function add_counted(code, field, start, name, description, count_name)
  local ctype, struct, offset = field.type, description.pointer, start + field.offset
  local element = ctypes.of(ctype.element_id)
  local writer = writer_of(element, name)
  local most = ctype.length or math.floor(buffer.MOST_BYTES / element.size)
  code.is_open = code.is_open or (ctype.kind == "array" and not ctype.length)
  code:advance()
  code:line("at = %s(from, offset, at, call)", code:part(function(from, base, at, call)
    local count, room = tonumber(cast(struct, from + base + start)[count_name]), most
    if ctype.kind == "pointer" then
      from, base = cast("const uint8_t**", from + base + offset)[0], -offset
    elseif not ctype.length and call.size and from == call.from then
      room = math.floor((call.size - base - offset) / element.size)
    end
    local problem = count_problem(count, room, from == nil)
    if problem then refuse_field(call, name, problem) end
    return writer.many(from, base + offset, count, buffer.put_word(at, count), call)
  end))
  return '{"list":' .. writer.text .. "}"
end

-- A field that is stored as what the game's function returns for the struct at `start`.
local function add_computed(code, start, name, description, compute)
  local struct = description.pointer
  code:advance()
  code:line("at = %s(from + offset + %d, at, call)", code:part(function(from, at, call)
    call.path[call.depth + 1] = name
    return call.put(at, compute(cast(struct, from)), call.depth + 1)
  end), start)
  return '"any"'
end

local function add_struct(code, ctype, start, outer_name)
  local description, members = descriptions[ctype.id] or { fields = {} }, {}
  for _, field in ipairs(ctypes.fields_of(ctype)) do
    local name, meaning = (outer_name and outer_name .. "." or "") .. field.name, description.fields[field.name]
    local text
    if type(meaning) == "function" then
      text = add_computed(code, start, name, description, meaning)
    elseif type(meaning) == "string" then
      text = add_counted(code, field, start, name, description, meaning)
    elseif meaning == nil and field.is_shared then
      refuse(name, "it is a member of a union, so it may not be in use" .. REMEDY)
    elseif meaning ~= false then
      text = field.width and add_bit_field(code, field, start + field.offset, name) or
        add_value(code, field.type, start + field.offset, name)
    end
    members[#members + 1] = text and json.quoted(field.name) .. ":" .. text
  end
  return '{"struct":{' .. table.concat(members, ",") .. "}}"
end

local function add_array(code, ctype, offset, name)
  if not ctype.length then refuse(name, "the array needs a count" .. REMEDY) end
  local element = ctypes.of(ctype.element_id)
  local writer = writer_of(element, name)
  if writer.is_copy then
    code:line("copy(to + %d, from + offset + %d, %d)", code:take(ctype.size), offset, ctype.size)
  elseif ctype.length * writer.lines <= MOST_UNROLLED_LINES then
    for i = 0, ctype.length - 1 do add_value(code, element, offset + i * element.size, name) end
  else
    code:advance()
    code:line("at = %s(from, offset + %d, %d, at, call)", code:part(writer.many), offset, ctype.length)
  end
  return ('{"array":%s,"count":%d}'):format(writer.text, ctype.length)
end

-- Adds the code that writes the value at `offset`, and returns its type. `name` is the field that it is in.
function add_value(code, ctype, offset, name)
  local kind, size = ctype.kind, ctype.size
  if kind == "struct" then return add_struct(code, ctype, offset, name) end
  if kind == "array" then return add_array(code, ctype, offset, name) end
  if kind == "pointer" then refuse(name, "it is a pointer, and an address differs from run to run" .. REMEDY) end
  if kind == "other" or (kind == "bool" and size > 1) then refuse(name, "its type has no form in JSON" .. REMEDY) end
  if kind == "bool" then
    code:line("to[%d] = min(from[offset + %d], 1)", code:take(1), offset)
    return '"bool"'
  elseif kind == "float" then
    code:line(FLOATS[size], offset, code:take(size))
    return ('"float%d"'):format(size * 8)
  end
  code:line(COPY, size * 8, code:take(size), size * 8, offset)
  return kind == "enum" and enum_text(ctype) or integer_text(ctype)
end

local unfinished = {}

function writer_of(ctype, name)
  if not ctype.size then refuse(name, "the size of what it holds is unknown; describe it by a function") end
  if unfinished[ctype.id] then refuse(name, "it leads back to its own type; describe it by a function") end
  unfinished[ctype.id] = true
  local code = setmetatable({ lines = {}, parts = {}, size = 0 }, Code)
  local text = add_value(code, ctype, 0, name)
  unfinished[ctype.id] = nil
  local is_copy = ctype.kind == "int" or ctype.kind == "enum"
  local writer = { text = text, lines = #code.lines, is_copy = is_copy, is_open = code.is_open }
  code:advance()
  local many = (writer.is_copy and ONE_COPY or LOOP):format(ctype.size, ctype.size, ctype.size)
  writer.one, writer.many = assert(loadstring(WRITER:format(table.concat(code.lines, "\n"), many), "=replay structs"))(
    ffi, bit, buffer.room, code.parts)
  return writer
end

local function outline_of(text) return (text:gsub('({"enum":"%w+"),"names":%b{}', "%1")) end

local function new_whole(id)
  if are_readable == nil then are_readable = ctypes.are_readable() end
  if not are_readable then refuse(nil, "this LuaJIT cannot list a struct's fields; store them in a table") end
  local ctype = ctypes.of(id, true)
  if ctype.kind ~= "struct" and not ctype.element_id then
    refuse(nil, "this cdata is no struct, array or 64-bit integer; store it as a Lua number")
  end
  local element = ctype.element_id and ctypes.of(ctype.element_id) or ctype
  writers[element.id] = writers[element.id] or writer_of(element)
  local writer = writers[element.id]
  local text = ctype.element_id and '{"list":' .. writer.text .. "}" or writer.text
  return { ctype = ctype, element = element, writer = writer, text = text, outline = outline_of(text) }
end

local function whole_of(id, path, depth)
  unfinished = {}
  local ok, whole = pcall(new_whole, id)
  if not ok and type(whole) ~= "table" then error(whole, 0) end
  if not ok then
    path[depth + 1] = whole.name
    plain.refuse(path, depth + (whole.name and 1 or 0), whole.problem)
  end
  wholes[id] = whole
  return whole
end

-- Writing

local calls = {}

-- Writes cdata with its tag, and returns the place after it. `count` may limit an array, and a pointer needs it.
-- `put` writes any value with its tag.
---@type fun(start: integer, value: ffi.cdata*, count: integer?, path: Path, depth: integer, put: function): integer
function structs.put(start, value, count, path, depth, put)
  plain.enter(value, false, path, depth)
  local id = tonumber(ffi.typeof(value))
  local whole = wholes[id] or whole_of(id, path, depth)
  local ctype, call, tag = whole.ctype, calls[depth] or {}, types.tag_of(whole.text, whole.outline)
  calls[depth], call.path, call.depth, call.put, call.size = call, path, depth, put, nil
  if ctype.kind == "struct" then
    if count then plain.refuse(path, depth, "replay.array takes an array or a pointer, and this is a struct") end
    if whole.writer.is_open then call.size, call.from = ffi.sizeof(value), cast(BYTES, value) end
    return buffer.end_block(start, tag, whole.writer.one(value, start + 12, call))
  end
  -- An array that is declared with no elements ends a struct, and its length is elsewhere.
  local size = ctype.kind == "array" and ctype.size ~= 0 and ffi.sizeof(value)
  if not size and not count then
    plain.refuse(path, depth, "it needs a count; give replay.array(pointer, count), or pointer[0] for one")
  end
  local most, from = math.floor((size or buffer.MOST_BYTES) / whole.element.size), cast(BYTES, value)
  local problem = count and count_problem(count, most, from == nil)
  if problem then plain.refuse(path, depth, problem) end
  count = count or most
  return buffer.end_block(start, tag, whole.writer.many(from, 0, count, buffer.put_word(start + 12, count), call))
end
jit.off(structs.put)

-- Describing

local function check_meaning(fields, name, meaning)
  local field, count = fields[name], fields[meaning]
  if not field then return "the type has no such field" end
  if type(meaning) == "boolean" or type(meaning) == "function" then return nil end
  if not count or count.type.kind ~= "int" then return "give a function, a boolean or the name of an integer field" end
  return not field.type.element_id and "only an array or a pointer can have a count" or nil
end

-- Says what some fields of a struct or a union mean. See docs/engines.md.
---@type fun(struct: ffi.ctype*|string, meanings: table<string, string|boolean|function>)
function structs.describe(struct, meanings)
  local ctype = ctypes.of(tonumber(ffi.typeof(struct)), true)
  if ctype.kind ~= "struct" or type(meanings) ~= "table" then
    error("replay: describe takes a struct's or a union's type, then a table of its fields", 2)
  end
  local fields, kept = {}, {}
  for _, field in ipairs(ctypes.fields_of(ctype)) do fields[field.name] = field end
  for _, name in ipairs(plain.keys_of(meanings)) do
    local problem = check_meaning(fields, name, meanings[name])
    if problem then error(("replay: cannot describe %s of %s: %s"):format(name, struct, problem), 2) end
    kept[name] = meanings[name]
  end
  descriptions[ctype.id] = { fields = kept, pointer = ffi.typeof("$*", ffi.typeof(struct)) }
  writers, wholes = {}, {}
end

-- What the game has said of a field, if anything.
---@type fun(struct_id: integer, name: string): string|boolean|function|nil
function structs.meaning_of(struct_id, name) return descriptions[struct_id] and descriptions[struct_id].fields[name] end

return structs
