-- Reads a replay of any game, tick by tick.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")
local library = require(folder .. "library")
local literals = require(folder .. "literals")
local state = require(folder .. "state")

local check = library.check
local C

local Reader = {}
Reader.__index = Reader

local function handle_of(reader)
  return reader._handle or error("replay: the reader is closed; open another with replay.read", 3)
end

local function text_of(pointer) return pointer ~= nil and ffi.string(pointer) or "" end

local function by_name(entries, count, convert)
  local values = {}
  for i = 0, tonumber(count) - 1 do
    values[ffi.string(entries[i].name)] = convert(ffi.string(entries[i].data, entries[i].size))
  end
  return values
end

local function read_tick(handle, native)
  local tick, details = calls.tick(native), check(C.replay_reader_details(handle))
  tick.commands, tick.markers = {}, {}
  for i = 0, tonumber(native.command_count) - 1 do
    local text = ffi.string(check(C.replay_reader_command_json(handle, i)))
    tick.commands[i + 1] = { source = ffi.string(native.commands[i].source), command = json.decode(text) }
  end
  for i = 0, tonumber(details.rejection_count) - 1 do
    local rejection = details.rejections[i]
    tick.commands[tonumber(rejection.command) + 1].rejected = text_of(rejection.reason)
  end
  for i = 0, tonumber(details.marker_count) - 1 do
    tick.markers[i + 1] = { name = text_of(details.markers[i].name), by_game = details.markers[i].by_game ~= 0 }
  end
  tick.hashes = by_name(details.hashes, details.hash_count, literals.hex_of)
  tick.attachments = by_name(details.attachments, details.attachment_count, tostring)
  if details.view.data ~= nil then
    tick.keyframe = state.decode(ffi.string(check(C.replay_reader_view_json(handle))))
  end
  return tick
end

local function crash_of(handle, survived)
  local text = ffi.string(check(C.replay_reader_crash(handle, survived)))
  if text == "null" then return nil end
  local crash = json.decode(text)
  if crash.tick == json.null then crash.tick = nil end
  return crash
end

function Reader:ticks()
  local native = ffi.new("const replay_tick*[1]")
  return function()
    local handle = handle_of(self)
    if check(C.replay_reader_next(handle, native)) == 1 then return read_tick(handle, native[0]) end
    self.complete = check(C.replay_reader_is_complete(handle)) == 1
    self.crash, self.survived_crash = crash_of(handle, 0), crash_of(handle, 1)
  end
end

function Reader:tick_count() return tonumber(check(C.replay_reader_tick_count(handle_of(self)))) end

function Reader:close()
  if self._handle then C.replay_reader_close(ffi.gc(self._handle, nil)) end
  self._handle = nil
end

return function(path, options)
  C = library.load()
  local opened = C.replay_reader_open_limited(path, nil, library.max_expansion(options))
  local handle = ffi.gc(check(opened), C.replay_reader_close)
  local header = C.replay_reader_header(handle)
  local save = header.start_state
  return setmetatable({
    name = text_of(header.info.name),
    version = text_of(header.info.version),
    tick_rate = { header.info.ticks, header.info.seconds },
    seed = calls.seed(header.seed),
    config = calls.value(text_of(header.config)),
    start_state = save.data ~= nil and calls.value(ffi.string(save.data, save.size), true) or nil,
    first_tick = tonumber(header.first_tick),
    metadata = by_name(header.metadata, header.metadata_count, tostring),
    attachments = by_name(header.attachments, header.attachment_count, tostring),
    _handle = handle,
  }, Reader)
end
