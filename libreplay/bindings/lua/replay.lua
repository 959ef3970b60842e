-- Replay for LuaJIT and LÖVE: records, reads and verifies replays. See docs/engines.md.

local folder = ...
local hosting = require(folder .. ".hosting")

return {
  record = require(folder .. ".recorder"),
  read = require(folder .. ".reader"),
  verify = hosting.verify,
  referee = hosting.referee,
  serve = hosting.serve,
  note = require(folder .. ".notes").note,
  describe = require(folder .. ".packed.structs").describe,
  array = require(folder .. ".packed.writer").array,
  null = require(folder .. ".json").null,
}
