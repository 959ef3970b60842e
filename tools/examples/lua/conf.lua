function love.conf(t)
  local is_played = arg[#arg] ~= "serve"
  t.window = is_played and { title = "Orchard", width = 480, height = 360 }
  t.modules.graphics, t.modules.window, t.modules.audio = is_played, is_played, false
end
