-- A game whose state has every kind of plain value. Release 0.2.0 recorded it, so its rules must not change.

local replay = require("replay")

local game = { name = "village" }

local Villager = {}
Villager.__index = Villager

local function villager(id)
  return setmetatable({ id = id, name = id % 2 == 0 and "Zoë" or "#NaN", is_awake = id % 3 == 0,
    at = { x = id, y = -id / 7 }, color = { 1, 0.5, 0 }, bag = {} }, Villager)
end

function game:start()
  self.world = {
    villagers = {}, by_id = {}, ragged = { { kind = "well" }, { kind = "mill", sails = 4 }, 5, "six", {} },
    numbers = { 0, -1 / math.huge, 1e6, 0.1, 1e-7, 2 ^ 53, 2 ^ 53 + 2, -2 ^ 63, 2 ^ 64, 1e300, 5e-324, 0 / 0,
      -math.huge },
    wide = { -12LL, 18446744073709551615ULL }, sparse = { 1, nil, 3 }, null = replay.null,
    keys = { [0] = 1, [0.5] = 2, [true] = 3, [false] = false, [math.huge] = 5, ["#1"] = 6, ["\255"] = 7, ['"\0'] = 8 },
    texts = { "", "\237\160\128", "#bytes:00", "#ff0000", "a\0\n\"\\" },
  }
  for id = 1, 70 do self.world.villagers[id], self.world.by_id[2 * id] = villager(id), { hp = id } end
end

function game:step(_, tick)
  local world, number = self.world, tick.number
  local mover = world.villagers[number + 1]
  mover.at.x, mover.is_awake = mover.at.x + 0.25, not mover.is_awake
  world.by_id[2 * number], world.by_id[1000 + number] = nil, { hp = number }
  world.villagers[9].burning = number % 10 == 3 or nil
  world.villagers[20].at.y = number % 10 == 6 and math.huge or 0
end

function game:state() return self.world end
function game:load(state) self.world = state end
function game:channels() return { villagers = self.world.villagers, count = #self.world.villagers } end

return game
