-- A basket catches falling apples. These are the rules alone, with no graphics, keys or clock.

local game = { name = "orchard", tick_rate = 60, width = 480, height = 360 }

local world

-- math.random hides its state, so the game has a generator of its own.
local function chance()
  world.random = world.random * 48271 % 2147483647
  return world.random / 2147483647
end

function game.start(_, seed, config)
  world = {
    random = tonumber(seed % 2147483646) + 1,
    gravity = config.gravity or 0.04,
    basket = { x = game.width / 2, speed = 0, push = 0 },
    apples = {},
    next_id = 1,
    score = 0,
  }
end

local function move_basket(basket)
  basket.speed = (basket.speed + basket.push * 0.7) * 0.9
  basket.x = math.max(0, math.min(game.width, basket.x + basket.speed))
end

local function drop_apples(tick)
  if chance() < 0.04 then
    table.insert(world.apples, { id = world.next_id, x = chance() * game.width, y = 0, speed = 0 })
    world.next_id = world.next_id + 1
  end
  for i = #world.apples, 1, -1 do
    local apple = world.apples[i]
    apple.speed = apple.speed + world.gravity
    apple.y = apple.y + apple.speed
    if apple.y > game.height - 20 then
      table.remove(world.apples, i)
      if math.abs(apple.x - world.basket.x) < 50 then
        world.score = world.score + 10
        tick:mark("caught")
      end
    end
  end
end

local PUSHES = { left = -1, stop = 0, right = 1 }

function game.step(_, commands, tick)
  for i, each in ipairs(commands) do
    local push = PUSHES[each.command]
    if push then world.basket.push = push else tick:reject(i, "the basket goes left or right, or stops") end
  end
  move_basket(world.basket)
  drop_apples(tick)
end

function game.state() return world end

function game.load(_, state) world = state end

-- For a report page.
function game.draw_picture()
  local shapes = {
    { x = world.basket.x - 45, y = game.height - 20, width = 90, height = 16, color = "#741", label = "basket" },
  }
  for i, apple in ipairs(world.apples) do
    shapes[i + 1] = { shape = "circle", x = apple.x - 8, y = apple.y - 8, width = 16, height = 16,
      color = "#c22", label = "apple " .. apple.id }
  end
  return { width = game.width, height = game.height, shapes = shapes }
end

return game
