-- Records a game from its own loop.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")
local plugin = require(folder .. "plugin")
local stack = require(folder .. "stack")
local start = require(folder .. "start")

local C

local Recorder = {}
Recorder.__index = Recorder

local function handle_of(recorder)
  return recorder._handle or error("replay: the recorder is closed; start another with replay.record", 3)
end

-- Once a recording has begun, a failure to store something is only noted, and the game plays on.
local function note(recorder, status)
  recorder.failure = recorder._hosted.write_error or (status ~= 0 and library.last_error() or nil)
end

function Recorder:add(source, command)
  if type(source) ~= "string" or source:find("\0", 1, true) then
    error("replay: a command's source must be a string with no zero byte, such as \"p1\"", 2)
  end
  local text = json.encode(command, "command")
  library.check(C.replay_recorder_add(handle_of(self), source, text, #text))
end

function Recorder:step(microseconds)
  local hosted = self._hosted
  local status = plugin.run(hosted, C.replay_recorder_step, handle_of(self), microseconds or -1)
  if status < 0 and hosted.raised then
    self.traceback = hosted.raised.traceback
    error(hosted.raised.value, 0)
  end
  if status ~= 0 or self.failure then note(self, library.check(status)) end
  return hosted.tick
end

function Recorder:mark(name) note(self, C.replay_recorder_mark(handle_of(self), name, 0)) end

function Recorder:attach(name, data) note(self, C.replay_recorder_attach(handle_of(self), name, data, #data)) end

-- Says what ends the recording. In an error's handler, the stack is still that of the error.
function Recorder:note_crash(problem)
  if not self._handle then return end
  plugin.run(self._hosted, plugin.note_crash, self._handle, problem, stack.capture(nil, 2))
end

-- Returns the method for a function of the library that takes a tick. It returns what could not be stored, if anything.
local function method_of(name)
  return function(self, tick)
    if tonumber(tick) == nil or tick % 1 ~= 0 then error("replay: the tick must be a whole number", 2) end
    local status = library.check(plugin.run(self._hosted, C[name], handle_of(self), tick))
    if status > 0 then return library.last_error() end
  end
end

Recorder.rewind = method_of("replay_recorder_rewind")
Recorder.confirm = method_of("replay_recorder_confirm")
Recorder.report_desync = method_of("replay_recorder_report_desync")

function Recorder:close()
  local handle = self._handle
  self._handle = nil
  if not handle then return end
  self.ticks_left_out = tonumber(C.replay_recorder_ticks_left_out(handle))
  plugin.run(self._hosted, C.replay_recorder_close, ffi.gc(handle, nil))
end

function Recorder:finish()
  note(self, plugin.run(self._hosted, C.replay_recorder_finish, handle_of(self)))
  self:close()
  if self.failure then return nil, self.failure end
  return self.ticks_left_out
end

local function metadata_of(options)
  if not options.note_system or options.note_system == 0 then return options.metadata end
  local love = rawget(_G, "love")
  local engine = love and (", LÖVE %d.%d.%d"):format(love.getVersion()) or ""
  local all = { ["build.runtime"] = require("jit").version .. engine }
  for _, name in ipairs(calls.sorted_names(options.metadata or {}, "metadata")) do
    all[name] = options.metadata[name]
  end
  return all
end

-- The setup of a recording. `kept` gets all that it points to.
local function setup_of(options, kept)
  local function keep(value)
    kept[#kept + 1] = value
    return value
  end
  local function entries_of(values, what)
    local names = keep(calls.sorted_names(values or {}, what))
    local entries = keep(ffi.new("replay_entry[?]", #names))
    for i, name in ipairs(names) do
      local text = keep(tostring(values[name]))
      entries[i - 1] = { name, text, #text }
    end
    return entries, #names
  end
  local setup = ffi.new("replay_recorder_setup")
  local header = setup.header
  setup.has_late_channels = 1
  start.fill(header, options, keep)
  header.metadata, header.metadata_count = entries_of(metadata_of(options), "metadata")
  header.attachments, header.attachment_count = entries_of(options.attachments, "attachments")
  setup.options = keep(start.other_options(options))
  if ffi.os ~= "Windows" then setup.fork = plugin.fork end
  return setup
end

return function(to, game, options)
  options = options or {}
  local hosted = plugin.new(game, true, (options.hash_interval or 1) == 1)
  C = library.load()
  hosted.kept = {}
  local setup = setup_of(options, hosted.kept)
  local write = type(to) == "function" and to or nil
  setup.plugin, setup.write, hosted.write = hosted.table, write and plugin.write, write
  local handle = plugin.run(hosted, C.replay_recorder_start, write and "the recording" or to, setup)
  hosted.kept = nil
  if hosted.raised then error(hosted.raised.value, 0) end
  -- Closing still writes. The finalizer must not hold the game, which may hold the recorder.
  ffi.gc(library.check(handle), function(own) plugin.run({ write = write }, C.replay_recorder_close, own) end)
  -- This copy has no finalizer.
  hosted.recorder_handle = ffi.cast("replay_recorder*", handle)
  return setmetatable({ _hosted = hosted, _handle = handle, ticks_left_out = 0 }, Recorder)
end
