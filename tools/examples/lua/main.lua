-- `love lua` plays, and records orchard.rply. `love lua serve` is the game for `replay --model exec:`.
local replay = require("replay")
local game, draw = require("orchard"), require("view")
-- An error is printed alone, since LÖVE's traceback would push it out of the lines that `replay` shows.
if arg[#arg] == "serve" then os.exit(xpcall(replay.serve, print, game)) end

local recorder = replay.record("orchard.rply", game, { seed = os.time(), overwrite = true })
local held, behind = "stop", 0

function love.update(seconds)
  local key = love.keyboard.isDown("left") and "left" or love.keyboard.isDown("right") and "right" or "stop"
  behind = behind + seconds * game.tick_rate
  while behind >= 1 do
    if key ~= held then recorder:add("player", key) end
    recorder:step() -- Writes the tick's commands, steps the game, stores its hash.
    held, behind = key, behind - 1
  end
end

function love.draw() draw(game) end
function love.keypressed(key) if key == "escape" then love.event.quit() end end
function love.quit() if not recorder:finish() then print(recorder.failure) end end
