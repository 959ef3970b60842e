-- Reads a game's tables and FFI data without running any of its code, such as an __index function.

local ffi = require("ffi")
local ctypes = require((...):match("(.*%.).+%.") .. "packed.ctypes")

local peek = {}

local MOST_BASES = 16
local layouts = {}

-- A struct's layout, or that of a pointer to one, has its `fields` in order and by name. An enum's has `names`.
---@type fun(value: ffi.cdata*): CType|{ fields: table?, names: table?, struct_id: integer?, element_size: integer? }
function peek.layout_of(value)
  local id = tonumber(ffi.typeof(value))
  if layouts[id] then return layouts[id] end
  local layout = ctypes.of(id, true)
  local element = layout.element_id and ctypes.of(layout.element_id)
  local struct = layout.kind == "pointer" and element or layout
  layout.element_size = element and element.size
  if struct.kind == "struct" then
    layout.fields, layout.struct_id = ctypes.fields_of(struct), struct.id
    for _, field in ipairs(layout.fields) do layout.fields[field.name] = field end
  elseif layout.kind == "enum" then
    layout.names = {}
    for _, each in ipairs(ctypes.names_of(layout)) do
      layout.names[each.number] = layout.names[each.number] or each.name
    end
  end
  layouts[id] = layout
  return layout
end

-- Returns nil unless it is an array whose length is known.
---@type fun(value: ffi.cdata*): integer?
function peek.length_of(value)
  local layout = peek.layout_of(value)
  if layout.kind ~= "array" then return nil end
  return layout.length or (ffi.sizeof(value) or 0) > 0 and ffi.sizeof(value) / layout.element_size or nil
end

-- Each look at an element of an FFI array gives a new reference, so those are told apart by their addresses.
---@type fun(value: any): any
function peek.identity_of(value)
  if type(value) ~= "cdata" then return value end
  local layout = peek.layout_of(value)
  if not (layout.fields or layout.element_id) then return nil end
  local ok, address = pcall(ffi.cast, "const void*", value)
  return ok and tonumber(ffi.cast("uintptr_t", address)) or nil
end

local function index_cdata(owner, key, follows_pointers)
  local layout, address = peek.layout_of(owner), peek.identity_of(owner)
  if not address or address == 0 or (layout.kind == "pointer" and not follows_pointers) then return nil end
  if type(key) == "string" then
    if layout.fields and layout.fields[key] then return owner[key] end
  elseif type(key) == "number" and layout.element_size then
    local length = peek.length_of(owner)
    if (length and key >= 0 and key < length) or (not length and follows_pointers) then return owner[key] end
  end
  return nil
end

-- Returns nil if the value is absent, or if only the game's own code could give it.
---@type fun(owner: any, key: any, follows_pointers: boolean?): any
function peek.index(owner, key, follows_pointers)
  if type(owner) == "cdata" then return index_cdata(owner, key, follows_pointers) end
  for _ = 1, MOST_BASES do
    if type(owner) ~= "table" then return nil end
    local value, meta = rawget(owner, key), debug.getmetatable(owner)
    if type(value) ~= "nil" or not meta then return value end
    owner = rawget(meta, "__index")
  end
  return nil
end

return peek
