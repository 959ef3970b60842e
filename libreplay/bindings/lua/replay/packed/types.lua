-- The types that the value being written uses, and their tags. A type is known by its JSON text.

local bit = require("bit")
local clear = require("table.clear")
local cache = require((...):match(".*%.") .. "cache")

local types = { NUMBER = 0, TEXT = 1, BOOL = 2, NULL = 3, LIST = 4, MAP = 5, BLOCK = 6 }

local BASIC = '{"0":"number","1":"text","2":"bool","3":{"const":null},"4":{"list":"any"},' ..
  '"5":{"map":"any","key":"text"},"6":{"block":"any"}'

local hashes = cache.new()
local tags, texts, used, pieces = {}, {}, {}, {}
-- The tag of each type that has been used, by its text.
types.tags = tags

-- FNV-1a.
local function hash_of(text)
  local hash = bit.tobit(0x811c9dc5)
  for i = 1, #text do
    hash = bit.bxor(hash, text:byte(i))
    hash = bit.tobit(bit.lshift(hash, 24) + hash * 403)
  end
  hashes[text] = hash % 2 ^ 32
  cache.count(text)
  return hashes[text]
end

function types.begin()
  clear(tags)
  clear(texts)
  clear(used)
end

-- A block is hashed without its types, so a tag is a hash of its type, field names included. `outline` is the text
-- without its enums' names, which a game may add to. Of two types with one hash, the first in the state gets it.
---@type fun(text: string, outline: string?): integer
function types.tag_of(text, outline)
  local tag = tags[text]
  if tag then return tag end
  tag = hashes[outline or text] or hash_of(outline or text)
  while tag <= types.BLOCK or texts[tag] do tag = (tag + 1) % 2 ^ 32 end
  tags[text], texts[tag], used[#used + 1] = tag, text, tag
  return tag
end

---@type fun(): integer
function types.count() return #used end

-- The types are sorted, so that their text stays the same while the state's objects move.
---@type fun(): string
function types.text()
  table.sort(used)
  pieces[1] = BASIC
  for i, tag in ipairs(used) do
    pieces[4 * i - 2], pieces[4 * i - 1], pieces[4 * i], pieces[4 * i + 1] = ',"', tag, '":', texts[tag]
  end
  pieces[4 * #used + 2] = "}"
  return table.concat(pieces, "", 1, 4 * #used + 2)
end

return types
