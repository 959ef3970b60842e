-- Plays the example's own loop with scripted keys, a fixed seed and no window.

rawset(os, "time", function() return 7 end)
require("example")

function love.run()
  local frame = 0
  love.keyboard.isDown = function(key) return key == (frame % 120 < 60 and "left" or "right") end
  return function()
    frame = frame + 1
    if frame > 1200 then return love.quit() or 0 end
    love.update(1 / 60)
  end
end
