-- The members of FFI types, as `ffi.typeinfo` gives them.

local ffi = require("ffi")
local bit = require("bit")

local band, rshift = bit.band, bit.rshift

local ctypes = {}

-- `kind` is int, bool, float, enum, struct, array, pointer or other. An array of unknown length has no `length`.
---@class CType
---@field kind string
---@field id integer
---@field size integer?
---@field is_signed boolean?
---@field element_id integer? What an array holds, or a pointer points to.
---@field length integer?

-- A bit field is `width` bits, from the bit `shift` of a value of its type.
---@alias Field { name: string, type: CType, offset: integer, is_shared: boolean?, shift: integer?, width: integer? }

-- LuaJIT's lj_ctype.h has these. The top 4 bits of a type's `info` are its class, and the low 16 are its child's id.
local NUMBER, STRUCT, POINTER, ARRAY, ENUM, TYPEDEF, ATTRIBUTE, FIELD, BIT_FIELD = 0, 1, 2, 3, 5, 7, 8, 9, 10
local BOOL, FLOAT, UNSIGNED, UNION, REFERENCE = 0x8000000, 0x4000000, 0x800000, 0x800000, 0x800000
local VECTOR_OR_COMPLEX, UNNAMED_MEMBER = 0xc000000, 3

local function entry(id)
  local found = ffi.typeinfo(id)
  return found, rshift(found.info, 28), band(found.info, 0xffff)
end

local function has(found, flags) return band(found.info, flags) ~= 0 end

local function number_type(found, size)
  local kind = size > 8 and "other" or has(found, BOOL) and "bool" or has(found, FLOAT) and "float" or "int"
  return { kind = kind, size = size, is_signed = not has(found, UNSIGNED) }
end

-- With `follows_reference`, a reference is what it refers to. Indexing an array of structs gives one.
---@type fun(id: integer, follows_reference: boolean?): CType
function ctypes.of(id, follows_reference)
  local found, class, child = entry(id)
  if class == TYPEDEF or class == ATTRIBUTE or (follows_reference and class == POINTER and has(found, REFERENCE)) then
    return ctypes.of(child)
  end
  local result = class == NUMBER and number_type(found, found.size) or { kind = "other", size = found.size }
  if class == STRUCT then
    result.kind = "struct"
  elseif class == ENUM then
    result.kind, result.is_signed = "enum", ctypes.of(child).is_signed
  elseif class == POINTER then
    result.kind, result.element_id = "pointer", child
  elseif class == ARRAY and not has(found, VECTOR_OR_COMPLEX) then
    result.kind, result.element_id = "array", child
    result.length = found.size and found.size > 0 and found.size / ctypes.of(child).size or nil
  end
  result.id = id
  return result
end

local function add_fields(fields, id, start, is_shared)
  local found = entry(id)
  is_shared = is_shared or has(found, UNION)
  while found.sib do
    local class, child
    found, class, child = entry(found.sib)
    local field = { name = found.name, offset = start + (found.size or 0), is_shared = is_shared }
    if class == ATTRIBUTE and band(rshift(found.info, 16), 0xff) == UNNAMED_MEMBER then
      add_fields(fields, ctypes.of(child).id, field.offset, is_shared)
    elseif class == FIELD then
      field.type = ctypes.of(child)
    elseif class == BIT_FIELD then
      field.type = number_type(found, band(rshift(found.info, 16), 0x7f))
      field.shift, field.width = band(found.info, 0x7f), band(rshift(found.info, 8), 0x7f)
    end
    if field.name and field.type then fields[#fields + 1] = field end
  end
  return fields
end

-- The fields of a struct or a union, with those of its unnamed members. A union's are `is_shared`.
---@type fun(struct: CType): Field[]
function ctypes.fields_of(struct) return add_fields({}, struct.id, 0) end

-- An enum's names, in the order of their declaration.
---@type fun(enum: CType): { name: string, number: integer }[]
function ctypes.names_of(enum)
  local names, found = {}, entry(enum.id)
  while found.sib do
    found = entry(found.sib)
    -- The size holds the number, and LuaJIT leaves out a size of -1.
    local number = found.size or -1
    names[#names + 1] = { name = found.name, number = enum.is_signed and number or number % 2 ^ 32 }
  end
  return names
end

local function reads_a_known_type()
  local known = ffi.typeof("struct { uint8_t a; float b[3]; bool c; int d : 3; union { const void* e; }; }")
  local found = {}
  for i, field in ipairs(ctypes.fields_of(ctypes.of(tonumber(known)))) do
    if field.offset ~= ffi.offsetof(known, field.name) then return false end
    found[i] = field.type.kind .. tostring(field.type.length or field.width or field.is_shared or field.type.is_signed)
  end
  return table.concat(found, " ") == "intfalse array3 boolfalse int3 pointertrue"
end

-- `ffi.typeinfo` has been the same since 2.1.0-beta1, but is not documented. So it is tried on a known type.
---@type fun(): boolean
function ctypes.are_readable()
  local ok, is_right = pcall(reads_a_known_type)
  return ok and is_right
end

return ctypes
