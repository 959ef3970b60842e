-- Finds and loads libreplay_c when it is first needed, so that a game can start without it.

local ffi = require("ffi")

local library = { ABI_VERSION = 2 }

local FILE = ffi.os == "Windows" and "replay_c.dll" or "libreplay_c.so.1"
local loaded

local function places()
  local chosen = os.getenv("REPLAY_LIBRARY")
  if chosen and chosen ~= "" then return { chosen } end
  local here = debug.getinfo(1, "S").source:match("^@(.-)replay[/\\]library%.lua$") or ""
  local files = rawget(_G, "love") and rawget(_G, "love").filesystem
  local folders = { here == "" and "./" or here }
  if files then
    -- LÖVE names a module by its place inside the game, which may be an archive.
    local game = files.getSource() .. "/"
    if files.getInfo(here .. "replay.lua") then folders[1] = game .. here end
    if folders[1] ~= game then table.insert(folders, game) end
    table.insert(folders, files.getSourceBaseDirectory() .. "/")
  end
  local release = here:match("^(.-)bindings[/\\]lua[/\\]$")
  if release then table.insert(folders, release .. (ffi.os == "Windows" and "bin/" or "lib/")) end
  -- Last comes the system's own search.
  table.insert(folders, "")
  for i, folder in ipairs(folders) do folders[i] = folder .. FILE end
  return folders
end

-- The library itself gives the declarations of replay.h.
local function declared(C, place)
  ffi.cdef("uint32_t replay_abi_version(void); const char* replay_declarations(void);")
  local version, remedy = C.replay_abi_version(), "; use the library that came with the binding"
  if version ~= library.ABI_VERSION then
    error(("replay: %s has ABI version %d, and this binding needs %d"):format(place, version, library.ABI_VERSION)
      .. remedy, 0)
  end
  local ok, text = pcall(function() return ffi.string(C.replay_declarations()) end)
  if not ok then error("replay: " .. place .. " is older than this binding" .. remedy, 0) end
  -- A type cannot be declared twice, and games reload their modules.
  if not pcall(ffi.typeof, "replay_plugin") then ffi.cdef((text:gsub("REPLAY_%u+", ""))) end
  return C
end

function library.load()
  if loaded then return loaded end
  local faults = {}
  for _, place in ipairs(places()) do
    local ok, result = pcall(ffi.load, place)
    if ok then
      loaded = declared(result, place)
      return loaded
    end
    faults[#faults + 1] = "\n  " .. result
  end
  error(("replay: cannot load %s; put it beside replay.lua, or set REPLAY_LIBRARY to its path. Tried:%s")
    :format(FILE, table.concat(faults)), 0)
end

function library.last_error() return ffi.string(loaded.replay_last_error()) end

-- Returns a call's result, or raises the library's error if that is null or negative.
function library.check(result)
  local is_count = type(result) == "number" or ffi.istype("int64_t", result)
  if result == nil or (is_count and result < 0) then error("replay: " .. library.last_error(), 0) end
  return result
end

-- The limit on time and memory for each byte of a replay, from a table of options. 0 is the default.
function library.max_expansion(options)
  local limit = options and options.max_expansion
  if limit == nil then return 0 end
  if type(limit) ~= "number" or limit < 1 then error("replay: max_expansion has to be a number from 1 up", 3) end
  return math.min(limit, 2 ^ 32 - 1)
end

return library
