-- The game's frames for an error or a hang. formats/protocol.md gives their form.

local ffi = require("ffi")
local folder = (...):match(".*%.")
local json = require(folder .. "json")

-- `boundary` is the function that calls the library. Frames outside it are no part of a call of the game.
local stack = { boundary = nil }

local MOST_FRAMES = 60
local SIGPROF, SIGURG = 27, ({ Linux = 23, OSX = 16, BSD = 16 })[ffi.os]

-- The calls of `thread`, or else of the running one, from `level` out to the boundary. It does little, since an error
-- may be a stack overflow.
---@type fun(thread: thread?, level: integer): table[]
function stack.capture(thread, level)
  local calls = {}
  for each = level, level + 2 * MOST_FRAMES do
    local call = thread and debug.getinfo(thread, each, "Slf") or not thread and debug.getinfo(each + 1, "Slf")
    if not call or call.func == stack.boundary then break end
    calls[#calls + 1] = call
  end
  return calls
end

---@type fun(calls: table[]): string
function stack.json_of(calls)
  local sources, frames = require(folder .. "trace.sources"), {}
  for _, call in ipairs(calls) do
    local known = #frames < MOST_FRAMES and sources.function_of(call)
    if known then
      frames[#frames + 1] = json.encode({ ["function"] = known.name, file = known.file, line = call.currentline })
    end
  end
  return "[" .. table.concat(frames, ",") .. "]"
end

-- Makes SIGURG, which is sent to a hung game, print the stack. No Lua code can run in a signal's handler, but that of
-- LuaJIT's profiler only asks for a callback. So the profiler is started with a timer that never ends, and its
-- handler is copied. Returns a function that undoes this.
---@type fun(): function
function stack.report_hangs()
  local is_free = SIGURG and not package.loaded["jit.profile"]
  local has_profiler, profile = pcall(require, "jit.profile")
  if not (is_free and has_profiler) then return function() end end
  -- The game may have declared these with other types, so they get names of their own.
  ffi.cdef([[int replay_os_sigaction(int, const void*, void*) asm("sigaction");
             intptr_t replay_os_write(int, const char*, size_t) asm("write");]])
  profile.start("fi2000000000", function(thread)
    io.stdout:flush()
    local line = "\30replay: stack " .. stack.json_of(stack.capture(thread, 0)) .. "\n"
    ffi.C.replay_os_write(2, line, #line)
  end)
  local action, usual = ffi.new("int64_t[32]"), ffi.new("int64_t[32]")
  ffi.C.replay_os_sigaction(SIGPROF, nil, action)
  ffi.C.replay_os_sigaction(SIGURG, action, usual)
  return function()
    ffi.C.replay_os_sigaction(SIGURG, usual, nil)
    profile.stop()
  end
end

return stack
