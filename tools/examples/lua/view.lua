-- Draws the game, and never changes it.

return function(game)
  local world, graphics = game:state(), love.graphics
  graphics.clear(0.55, 0.75, 0.9)
  graphics.setColor(0.8, 0.1, 0.1)
  for _, apple in ipairs(world.apples) do graphics.circle("fill", apple.x, apple.y, 8) end
  graphics.setColor(0.45, 0.3, 0.1)
  graphics.rectangle("fill", world.basket.x - 45, game.height - 20, 90, 16)
  graphics.print(("Score %d. The arrow keys move, and Escape ends the game."):format(world.score), 8, 8)
end
