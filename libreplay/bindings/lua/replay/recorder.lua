-- Records a game from its own loop.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")

local C

local OPTIONS = {
  seed = true, config = true, start_state = true, metadata = true, overwrite = true, history = true,
  keep_last_ticks = true, hash_interval = true, keyframe_interval = true,
}

local Recorder = {}
Recorder.__index = Recorder

local function handle_of(recorder)
  return recorder._handle or error("replay: the recorder is closed; start another with replay.record", 3)
end

local function lose(recorder, problem)
  recorder._loss = recorder._loss or problem
  recorder.failure = recorder._loss
end

-- Once a recording has begun, a failure to store something is kept, and the game plays on. A positive
-- status means that ticks wait for room on the disk, which is a failure only while it lasts.
local function note(recorder, status)
  if status < 0 then lose(recorder, library.last_error()) end
  recorder.failure = recorder._loss or (status > 0 and library.last_error() or nil)
end

local sink = {
  reject = function(self, index, reason) note(self, C.replay_recorder_reject(handle_of(self), index, reason)) end,
  mark = function(self, name) note(self, C.replay_recorder_mark(handle_of(self), name, 1)) end,
  hash_channel = function(self, name, hash, size)
    note(self, C.replay_recorder_hash_channel(handle_of(self), name, hash, size))
  end,
}

local function write_state(recorder)
  local game = recorder._game
  local text = calls.state(game)
  note(recorder, C.replay_recorder_set_state(recorder._handle, text, #text, game.load and 1 or 0))
  calls.hash_channels(game, sink, recorder)
end

local function store_state(recorder)
  local ok, problem = pcall(write_state, recorder)
  if not ok then lose(recorder, tostring(problem)) end
end

function Recorder:add(source, command)
  if type(source) ~= "string" or source:find("\0", 1, true) then
    error("replay: a command's source must be a string with no zero byte, such as \"p1\"", 2)
  end
  local text = json.encode(command, "command")
  library.check(C.replay_recorder_add(handle_of(self), source, text, #text))
end

function Recorder:step(microseconds)
  local handle = handle_of(self)
  local tick = library.check(C.replay_recorder_begin_tick(handle, microseconds or -1))
  self._owes_state = false
  calls.step(self._game, tick, sink, self)
  self._owes_state = C.replay_recorder_wants_state(handle_of(self)) == 0
  if not self._owes_state then store_state(self) end
end

function Recorder:mark(name) note(self, C.replay_recorder_mark(handle_of(self), name, 0)) end

function Recorder:close()
  if self._handle then C.replay_recorder_close(ffi.gc(self._handle, nil)) end
  self._handle = nil
end

function Recorder:finish()
  local handle = handle_of(self)
  if self._owes_state then store_state(self) end
  note(self, C.replay_recorder_finish(handle))
  self:close()
  if self.failure then return nil, self.failure end
  return true
end

local function seed_of(value)
  if ffi.istype("uint64_t", value) then return value end
  if type(value) == "number" and value >= 0 and value <= 2 ^ 53 and value % 1 == 0 then
    return ffi.new("uint64_t", value)
  end
  error(("replay: the seed %s must be a whole number from 0 to 2^53, or a uint64_t"):format(tostring(value)), 0)
end

-- Returns what the header points to, for the caller to keep alive.
local function set_metadata(header, metadata)
  local names = calls.sorted_names(metadata, "metadata")
  local entries = ffi.new("replay_entry[?]", #names)
  local texts = {}
  for i, name in ipairs(names) do
    texts[i] = tostring(metadata[name])
    entries[i - 1] = { name, texts[i], #texts[i] }
  end
  header.metadata, header.metadata_count = entries, #names
  return { entries, names, texts }
end

-- The game gets each value back from its JSON, just as it will from the replay. Returns what the
-- header points to.
local function start(game, header, options)
  if not game.load and (options.start_state ~= nil or (options.keep_last_ticks or 0) ~= 0) then
    error("replay: start_state and keep_last_ticks need a game that has load", 0)
  end
  local config = options.config == nil and "" or json.encode(options.config, "config")
  local save = options.start_state ~= nil and json.encode(options.start_state, "start_state")
  header.seed, header.config = seed_of(options.seed or 0), config
  game:start(calls.seed(header.seed), calls.value(config))
  if save then
    header.start_state = { save, #save }
    game:load(json.decode(save))
  end
  -- A state that cannot be stored is best found now, before there is a file.
  json.check_state(game:state())
  return { config, save }
end

return function(path, game, options)
  options = options or {}
  for name in pairs(options) do
    if not OPTIONS[name] then error(("replay: there is no option `%s`; see docs/lua.md"):format(tostring(name)), 2) end
  end
  calls.check(game)
  C = library.load()
  local header = ffi.new("replay_header", { abi_version = library.ABI_VERSION })
  local self = setmetatable({ _game = game }, Recorder)
  self._kept =
    { start(game, header, options), calls.describe(game, header.info), set_metadata(header, options.metadata or {}) }
  local settings = ffi.new("replay_recorder_options", {
    abi_version = library.ABI_VERSION,
    overwrite = options.overwrite and 1 or 0,
    history = options.history and 1 or 0,
    keep_last_ticks = options.keep_last_ticks,
    hash_interval = options.hash_interval == 0 and -1 or options.hash_interval,
    keyframe_interval = options.keyframe_interval == 0 and -1 or options.keyframe_interval,
  })
  self._handle = ffi.gc(library.check(C.replay_recorder_open_with(path, header, settings)), C.replay_recorder_close)
  self._kept = nil
  return self
end
