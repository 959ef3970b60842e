-- What the packed form's writer remembers to save time. Forgetting it never changes the bytes.

local clear = require("table.clear")

local cache = {}

local tables, bytes = {}, 0

-- Returns a table that `forget` empties.
---@type fun(): table
function cache.new()
  tables[#tables + 1] = {}
  return tables[#tables]
end

-- Counts a new entry, and the text that it keeps alive.
---@type fun(text: string?)
function cache.count(text) bytes = bytes + 128 + (text and #text or 0) end

---@type fun(): integer
function cache.bytes() return bytes end

function cache.forget()
  for _, each in ipairs(tables) do clear(each) end
  bytes = 0
end

-- Returns the table under a key of `node`, which is made if there is none.
---@type fun(node: table, key: any): table
function cache.child(node, key)
  local child = node[key]
  if child then return child end
  child = {}
  node[key] = child
  cache.count(type(key) == "string" and key or nil)
  return child
end

return cache
