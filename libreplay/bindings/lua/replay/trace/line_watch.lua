-- Finds out in which starts and steps a few lines run. It is used like a tracer, for many calls of the game.

local jit = require("jit")
local sources = require((...):match(".*%.") .. "sources")

---@class LineWatch
local line_watch = {}
line_watch.__index = line_watch

---@type fun(request: table): LineWatch
function line_watch.new(request)
  -- `by_line` has the files in which a line of that number is still watched, each with the calls in which it ran.
  local self = { calls = {}, by_line = {}, call = -1 }
  for index, place in ipairs(request.places) do
    local files = self.by_line[place.line] or {}
    files[place.file] = files[place.file] or {}
    self.by_line[place.line], self.calls[index] = files, files[place.file]
  end
  function self.hook(_, line)
    local files = self.by_line[line]
    local known = files and sources.function_of(debug.getinfo(2, "S"))
    local calls = known and files[known.file]
    if not calls or calls[#calls] == self.call then return end
    calls[#calls + 1] = self.call
    if #calls >= request.most then files[known.file] = nil end
    if not next(files) then self.by_line[line] = nil end
  end
  return setmetatable(self, line_watch)
end

function line_watch:begin()
  -- Compiled code calls no hooks.
  self.call, self.was_compiling, self.usual_hook = self.call + 1, jit.status(), { debug.gethook() }
  jit.off()
  jit.flush()
  debug.sethook(self.hook, "l")
end

function line_watch:finish()
  local usual = self.usual_hook
  if not usual then return end
  self.usual_hook = nil
  debug.sethook(type(usual[1]) == "function" and usual[1] or nil, usual[2], usual[3])
  if self.was_compiling then jit.on() end
end

function line_watch:json()
  local lists = {}
  for index, calls in ipairs(self.calls) do lists[index] = "[" .. table.concat(calls, ",") .. "]" end
  return '{"calls":[' .. table.concat(lists, ",") .. "]}"
end

return line_watch
