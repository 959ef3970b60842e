-- Prints C that compiles with replay.h only if the binding's declarations agree with it.

local ffi = require("ffi")
local library = require("replay.library")
local declarations = require("replay.declarations")

local function require_that(condition, name) print(('_Static_assert(%s, "%s");'):format(condition, name)) end

require_that("REPLAY_ABI_VERSION == " .. library.ABI_VERSION, "the version")
for struct, body in declarations:gmatch("struct (replay_[%w_]+) (%b{})") do
  require_that(("sizeof(%s) == %d"):format(struct, ffi.sizeof(struct)), struct)
  for member in body:gmatch("%a[^;]*") do
    local field = member:match("%(%*([%w_]+)%)") or member:match("[%w_]+$")
    local name = struct .. "." .. field
    require_that(("offsetof(%s, %s) == %d"):format(struct, field, ffi.offsetof(struct, field)), name)
    -- The binding declares the pointers that it does not use as void*.
    if not member:find("^void%* ") then
      local type = member:gsub("%f[%w_]" .. field .. "%f[^%w_]", "", 1)
      require_that(("__builtin_types_compatible_p(__typeof__(((%s*)0)->%s), %s)"):format(struct, field, type), name)
    end
  end
end
-- A second declaration of a function must match the first.
for prototype, name in declarations:gmatch("\n([^\n(]* (replay_[%w_]+)%b();)") do
  require_that("sizeof(&" .. name .. ")", name)
  print(prototype)
end
