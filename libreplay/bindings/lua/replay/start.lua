-- How a game starts: what a recorder writes into a header, and a referee insists on.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")
local state = require(folder .. "state")

local start = {}

local IN_HEADER =
  { seed = true, config = true, start_state = true, first_tick = true, metadata = true, attachments = true }

local function seed_of(value)
  if ffi.istype("uint64_t", value) then return value end
  if type(value) == "number" and value >= 0 and value <= 2 ^ 53 and value % 1 == 0 then
    return ffi.new("uint64_t", value)
  end
  error(("replay: the seed %s must be a whole number from 0 to 2^53, or a uint64_t"):format(tostring(value)), 0)
end

-- Fills in a replay_header. `keep` is given all that it points to, and returns that.
function start.fill(header, options, keep)
  header.abi_version, header.seed = library.ABI_VERSION, seed_of(options.seed or 0)
  header.first_tick = options.first_tick or 0
  if options.config ~= nil then header.config = keep(json.encode(options.config, "config")) end
  if options.start_state ~= nil then
    local save = keep(ffi.string(state.encode(options.start_state, "start_state")))
    header.start_state = { save, #save }
  end
end

-- The options that the library reads by name, as JSON. It is nil if there are none.
function start.other_options(options)
  local named = {}
  for _, name in ipairs(calls.sorted_names(options, "options")) do
    if not IN_HEADER[name] then named[name] = options[name] end
  end
  return next(named) and json.encode(named, "options")
end

return start
