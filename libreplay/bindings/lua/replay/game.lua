-- What a game is, and the values that it is given.

local json = require((...):match(".*%.") .. "json")

local calls = {}

function calls.check(game)
  local needs = { { "name", "string" }, { "start", "function" }, { "step", "function" }, { "state", "function" } }
  for _, need in ipairs(needs) do
    if type(game) ~= "table" or type(game[need[1]]) ~= need[2] then
      error(("replay: the game must be a table whose `%s` is a %s"):format(need[1], need[2]), 0)
    end
  end
end

-- Fills in a replay_info. Returns the strings that it points to, for the caller to keep alive.
function calls.describe(game, info)
  local rate = game.tick_rate or 60
  local ticks, seconds = rate, 1
  if type(rate) == "table" then ticks, seconds = rate[1], rate[2] end
  if type(ticks) ~= "number" or type(seconds) ~= "number" or ticks < 1 or seconds < 1 or
      ticks % 1 + seconds % 1 ~= 0 then
    error("replay: the game's tick_rate must be a whole number of ticks a second, or {ticks, seconds}", 0)
  end
  local kept = { game.name, tostring(game.version or ""), tostring(game.content or ""), "json", "packed" }
  info.name, info.version, info.content = kept[1], kept[2], kept[3]
  info.command_schema, info.state_schema = kept[4], kept[5]
  info.ticks, info.seconds = ticks, seconds
  return kept
end

-- A seed is a plain number wherever that is exact.
function calls.seed(value) return value <= 2 ^ 53 and tonumber(value) or value end

-- A config or a save. One that is not JSON is given as its text.
function calls.value(text, is_state)
  if text == "" then return {} end
  local ok, value = pcall(json.decode, text, is_state)
  if ok then return value end
  return text
end

-- In a fixed order, so that one game always gives the same file.
function calls.sorted_names(values, what)
  local names = {}
  for name in pairs(values) do
    if type(name) ~= "string" then error("replay: " .. what .. " must be named by strings", 0) end
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end
-- A compiled loop over a table's keys cannot be trusted; see plain.lua.
require("jit").off(calls.sorted_names)

local Tick = {}
Tick.__index = Tick

local function require_text(value, what)
  if type(value) ~= "string" then error("replay: " .. what .. " must be a string", 3) end
end

function Tick:reject(index, reason)
  require_text(reason, "a rejection's reason")
  if type(index) ~= "number" or index < 1 or index > self._count or index % 1 ~= 0 then
    error(("replay: tick %d has no command number %s to reject"):format(self.number, tostring(index)), 2)
  end
  self._rejections = self._rejections or {}
  self._rejections[index] = reason
end

function Tick:mark(name)
  require_text(name, "a marker's name")
  self._markers = self._markers or {}
  table.insert(self._markers, name)
end

function Tick:break_invariant(which)
  require_text(which, "what is wrong with the state")
  self.broken_invariant = which
end

-- The Lua form of a replay_tick, which a game's step is given beside its commands.
function calls.tick(native)
  local tick = { number = tonumber(native.number), _count = tonumber(native.command_count) }
  if native.microseconds >= 0 then tick.microseconds = tonumber(native.microseconds) end
  return setmetatable(tick, Tick)
end

return calls
