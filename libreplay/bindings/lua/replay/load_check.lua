-- Checks a game's load before a flight recorder comes to depend on it.
--
-- A forked copy of the process loads a state and plays the next ticks again. That cannot change the
-- running game, even one with globals. The first check ends before the recorder drops its first tick,
-- and each later one comes after twice as many ticks.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local calls = require(folder .. "game")
local json = require(folder .. "json")

-- The game may have declared these functions with other types, so they get names of their own.
ffi.cdef([[
int replay_os_fork(void) asm("fork");
int replay_os_waitpid(int, int*, int) asm("waitpid");
void replay_os_exit(int) asm("_exit");
int replay_os_pipe(int*) asm("pipe");
int replay_os_open(const char*, int, ...) asm("open");
int replay_os_close(int) asm("close");
int replay_os_dup2(int, int) asm("dup2");
int replay_os_getdtablesize(void) asm("getdtablesize");
intptr_t replay_os_read(int, void*, size_t) asm("read");
intptr_t replay_os_write(int, const void*, size_t) asm("write");
unsigned replay_os_alarm(unsigned) asm("alarm");
void* replay_os_signal(int, void*) asm("signal");
]])
local C = ffi.C

local MOST_TICKS, MOST_SECONDS, MOST_BYTES, MOST_FILES = 600, 10, 512, 65536
local O_RDWR, SIGALRM, EINTR = 2, 14, 4
local REMEDY = "; the recording ends here, since keep_last_ticks needs an exact load. Metatables do not reach it, "
  .. "and a shared table comes as two; `replay synctest` names the field"

local LoadCheck = {}
LoadCheck.__index = LoadCheck

local function retried(call, ...)
  local result = call(...)
  if result < 0 and ffi.errno() == EINTR then return retried(call, ...) end
  return tonumber(result)
end

-- Keeps the copy from writing to the game's files and sockets, and from outliving it long.
local function isolate(kept)
  collectgarbage("stop")
  C.replay_os_signal(SIGALRM, nil)
  C.replay_os_alarm(MOST_SECONDS)
  local nothing = C.replay_os_open("/dev/null", O_RDWR)
  for number = 0, math.min(C.replay_os_getdtablesize(), MOST_FILES) - 1 do
    local is_open = C.replay_os_dup2(number, number) >= 0
    if is_open and number ~= kept then assert(C.replay_os_dup2(nothing, number) >= 0) end
  end
end

local function play_again(self, expected)
  self.game:load(json.decode(self.save))
  for _, tick in ipairs(self.ticks) do calls.step(self.game, tick) end
  return calls.state(self.game) == expected
end

-- An error before the load proves nothing: the game may miss a file that this copy gave up.
local function answer(self, expected, pipe)
  isolate(pipe)
  self.game:start(self.seed, calls.value(self.config))
  local ok, result = pcall(play_again, self, expected)
  if result == true then return end
  local text = ok and "the game plays differently after a load" or "after a load, the game raises " .. tostring(result)
  C.replay_os_write(pipe, text, math.min(#text, MOST_BYTES))
end

local function close_reading(ends) C.replay_os_close(ends[0]) end

local function fork(self, expected)
  local ends = ffi.new("int[2]")
  if C.replay_os_pipe(ends) < 0 then return end
  local child = C.replay_os_fork()
  if child == 0 then
    -- The second fork spares the game a child that its own wait() could collect.
    if C.replay_os_fork() == 0 then pcall(answer, self, expected, ends[1]) end
    C.replay_os_exit(0)
  end
  C.replay_os_close(ends[1])
  if child > 0 then retried(C.replay_os_waitpid, child, nil, 0) end
  self.pipe = ffi.gc(ends, close_reading)
end

local function await(pipe)
  local text = ffi.new("char[?]", MOST_BYTES)
  local size = retried(C.replay_os_read, pipe[0], text, MOST_BYTES)
  close_reading(ffi.gc(pipe, nil))
  return size > 0 and ffi.string(text, size) .. REMEDY or nil
end

-- Takes the tick that was just played. Returns what is wrong with the load, once that is known.
function LoadCheck:after_step(tick)
  self.played = self.played + 1
  local since = self.played - self.save_at
  if self.save then table.insert(self.ticks, tick) end
  if since == 0 or since == self.length then
    -- The recorder reports a state that cannot be stored.
    local ok, state = pcall(calls.state, self.game)
    if ok and self.save then fork(self, state) end
    self.save, self.ticks = ok and since == 0 and state, {}
  end
  if since < self.length + self.patience then return nil end
  local pipe = self.pipe
  self.save_at, self.pipe = 2 * self.played, nil
  return pipe and await(pipe)
end

return function(game, seed, config, span)
  local half = math.max(math.floor(span / 2), 1)
  return setmetatable({
    game = game, seed = seed, config = config,
    played = 0, save_at = half, length = math.min(half, MOST_TICKS), patience = math.floor(span / 4),
  }, LoadCheck)
end
