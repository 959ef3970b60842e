-- What counts as plain data, and the errors for what does not. Text and the packed form share these rules.

local jit = require("jit")
local literals = require((...):match(".*%.") .. "literals")

-- The way to a value from `root`, which is named at 0. It has the key at each depth.
-- Only a recorder refuses proxies, since stored replays with such hashes have to go on verifying.
---@alias Path { [integer]: any, root: any, refuses_proxies: boolean? }

local next, type = next, type

local plain = {}

plain.null = setmetatable({}, { __tostring = function() return "null" end })
-- The library refuses JSON that is nested deeper.
plain.DEEPEST = 128
-- A cycle soon leads deep, so `enter` has nothing to check in a table above this depth that has no metatable.
plain.SHALLOW = 16

---@type fun(path: Path, depth: integer, problem: string)
function plain.refuse(path, depth, problem)
  local place = path[0]
  for i = 1, math.min(depth, 12) do
    local key = path[i]
    place = place .. (type(key) == "string" and "." .. key or "[" .. tostring(key) .. "]")
  end
  error(("replay: %s%s: %s"):format(place, depth > 12 and "..." or "", problem), 0)
end

---@type fun(value: any, path: Path, depth: integer)
function plain.refuse_value(value, path, depth)
  plain.refuse(path, depth, "a " .. type(value) .. " is not plain data; leave it out, or store what it is made from")
end

---@type fun(key: any, path: Path, depth: integer): string
function plain.name_of(key, path, depth)
  return literals.of_key(key) or plain.refuse(path, depth, "a " .. type(key) .. " cannot be a key; use an id")
end

-- Returns nil unless the keys are 1 to n. `#value` may be any border of a table with holes, so every key is counted.
---@type fun(value: table): integer?
function plain.list_length(value)
  local count, highest = 0, 0
  for key in next, value do
    if type(key) ~= "number" then return nil end
    count = count + 1
    if key ~= count then
      if key < 1 or key % 1 ~= 0 then return nil end
      if key > highest then highest = key end
    end
  end
  return highest <= count and count or nil
end

---@type fun(value: table): any[]
function plain.keys_of(value)
  local keys, count = {}, 0
  for key in next, value do
    count = count + 1
    keys[count] = key
  end
  return keys
end

-- LuaJIT 2.1 of March 2022 now and then compiles a loop over `next` into one that gives the wrong keys.
jit.off(plain.list_length)
jit.off(plain.keys_of)

---@type fun(value: table, is_empty: boolean): any
function plain.is_proxy(value, is_empty)
  local meta = debug.getmetatable(value)
  if not meta then return false end
  local writes = rawget(meta, "__newindex")
  return type(writes) == "table" or (is_empty and (rawget(meta, "__pairs") or (writes and rawget(meta, "__index"))))
end

local function refuse_cycle(path, depth)
  local value, met = path.root, {}
  for inner = 0, depth do
    if type(value) ~= "table" then return end
    if met[value] then plain.refuse(path, inner, "the table contains itself; refer to it by an id") end
    met[value], value = true, rawget(value, path[inner + 1])
  end
end

-- Checks a table, or an FFI struct, before its members are written.
---@type fun(value: any, is_empty: boolean, path: Path, depth: integer)
function plain.enter(value, is_empty, path, depth)
  if depth > 0 and depth % plain.SHALLOW == 0 then refuse_cycle(path, depth) end
  if depth >= plain.DEEPEST then plain.refuse(path, depth, "it is nested over 128 levels deep; flatten it") end
  if path.refuses_proxies and type(value) == "table" and plain.is_proxy(value, is_empty) then
    plain.refuse(path, depth, "the table is a proxy, whose contents would not be hashed; give the table behind it")
  end
end

return plain
