-- Makes a game that adds up its commands, and keeps a sparse table, floats and its seed.

return function()
  local game = { name = "counter", version = 3, tick_rate = { 60000, 1001 } }

  function game:start(seed, config)
    self.world = { seed = seed, total = config.from or 0, drift = 0.1, nearest = math.huge, by_tick = {} }
  end

  function game:step(commands, tick)
    local world = self.world
    for i = #commands, 1, -1 do
      if commands[i].command.add < 0 then tick:reject(i, "only upwards") end
    end
    for _, each in ipairs(commands) do
      world.total = world.total + math.max(each.command.add, 0)
      world.by_tick[tick.number] = each.source
    end
    world.drift = world.drift * 1.01 + (tick.microseconds or 0)
    if tick.number == 100 then tick:mark("a hundred") end
  end

  function game:state() return self.world end
  function game:load(state) self.world = state end
  function game:channels() return { sum = self.world.total, physics = self.world.drift } end

  return game
end
