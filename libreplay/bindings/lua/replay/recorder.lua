-- Records a game from its own loop.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")
local load_check = require(folder .. "load_check")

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
  local text = calls.state(game, true)
  -- The channels come first, so that a tick which lacks one gets no hash either.
  calls.hash_channels(game, sink, recorder, true)
  note(recorder, C.replay_recorder_set_state(recorder._handle, text, #text, game.load and 1 or 0))
end

-- A later hash would let the replay pass, though a tick went unchecked. A flight recorder goes on from a
-- new save once its file can no longer hold that tick.
local function withhold_states(recorder, cause)
  recorder._ticks_withheld = recorder._span > 0 and 2 * recorder._span or math.huge
  lose(recorder, tostring(cause) .. "; the replay's hashes stop here")
end

local function store_state(recorder)
  local ok, problem = pcall(write_state, recorder)
  if not ok then withhold_states(recorder, problem) end
end

function Recorder:add(source, command)
  if type(source) ~= "string" or source:find("\0", 1, true) then
    error("replay: a command's source must be a string with no zero byte, such as \"p1\"", 2)
  end
  local text = json.encode(command, "command")
  if not self._is_given_up then library.check(C.replay_recorder_add(handle_of(self), source, text, #text)) end
  local queue = self._queue
  if queue then queue[queue.count], queue.count = { source = source, payload = text, size = #text }, queue.count + 1 end
end

-- The next tick as a table, for playing it with no library. Only a checked flight recorder does that.
local function take_queue(recorder, microseconds)
  local queue = recorder._queue
  recorder._queue = { count = 0, number = queue.number + 1 }
  return { number = queue.number, microseconds = microseconds or -1, commands = queue, command_count = queue.count }
end

local function check_load(recorder, tick)
  local problem = recorder._load_check:after_step(tick)
  if not problem then return end
  recorder:close()
  recorder._is_given_up = true
  lose(recorder, problem)
end

function Recorder:step(microseconds)
  if self._is_given_up then return calls.step(self._game, take_queue(self, microseconds)) end
  local tick = library.check(C.replay_recorder_begin_tick(handle_of(self), microseconds or -1))
  local copy = self._queue and take_queue(self, microseconds)
  if self._is_in_step then withhold_states(self, "replay: an error cut a tick short") end
  self._is_in_step, self._owes_state = true, false
  calls.step(self._game, tick, sink, self)
  self._is_in_step = false
  if self._ticks_withheld > 0 then
    self._ticks_withheld = self._ticks_withheld - 1
  elseif C.replay_recorder_wants_state(handle_of(self)) ~= 0 then
    store_state(self)
  else
    self._owes_state = true
  end
  if copy then check_load(self, copy) end
end

function Recorder:mark(name)
  if not self._is_given_up then note(self, C.replay_recorder_mark(handle_of(self), name, 0)) end
end

function Recorder:close()
  if self._handle then C.replay_recorder_close(ffi.gc(self._handle, nil)) end
  self._handle = nil
end

function Recorder:finish()
  if self._is_given_up then return nil, self.failure end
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
  calls.state(game, true)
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
  local span = tonumber(options.keep_last_ticks or 0)
  local self = setmetatable({ _game = game, _span = span, _ticks_withheld = 0 }, Recorder)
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
  if span > 0 and ffi.os ~= "Windows" then
    self._load_check = load_check(game, calls.seed(header.seed), ffi.string(header.config), span)
    self._queue = { count = 0, number = 0 }
  end
  self._kept = nil
  return self
end
