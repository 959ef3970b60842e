-- Which functions are the game's own, and what their source says of them.

local ffi = require("ffi")
local outlines_of = require((...):match(".*%.") .. "outline")

---@class Function: Outline
---@field file string
---@field has_source boolean

local sources = {}

local BINDING = debug.getinfo(1, "S").source:match("^(.*)[/\\]trace[/\\]sources%.lua$")
local files = {}

-- The game may have declared it with another type, so it gets a name of its own.
ffi.cdef(('char* replay_os_getcwd(char*, size_t) asm("%s");'):format(ffi.os == "Windows" and "_getcwd" or "getcwd"))

local function absolute(path)
  if path:find("^[/\\]") or path:find("^%a:") then return path end
  local folder = ffi.new("char[4096]")
  if ffi.C.replay_os_getcwd(folder, 4096) == nil then return path end
  return ffi.string(folder) .. "/" .. path:gsub("^%.[/\\]", "")
end

-- Returns the file's absolute path, and its text if that can be read.
local function read(path)
  -- LÖVE names a file by its place inside the game, which may be an archive.
  local love_files = rawget(_G, "love") and rawget(_G, "love").filesystem
  local folder = love_files and love_files.getRealDirectory(path)
  if folder then return absolute(folder .. "/" .. path), (love_files.read(path)) end
  local file = io.open(path, "rb")
  local text = file and file:read("*a")
  if file then file:close() end
  return absolute(path), text
end

local function file_of(call)
  local source = call.source
  if BINDING and source:sub(1, #BINDING) == BINDING and source:find("^[/\\.]", #BINDING + 1) then return false end
  local path, text = call.short_src, nil
  if source:find("^@") then
    path, text = read(source:sub(2))
  elseif source ~= "=(command line)" then
    return false  -- It is built in, or generated.
  end
  return { path = path, outlines = text and outlines_of(text) or {}, functions = {} }
end

-- `call` is what debug.getinfo gives for "S". Returns false unless the function is the game's.
---@type fun(call: table): Function|false
function sources.function_of(call)
  if files[call.source] == nil then files[call.source] = file_of(call) end
  local file = files[call.source]
  if not file then return false end
  local key = call.what == "main" and "main" or call.linedefined .. "-" .. call.lastlinedefined
  if not file.functions[key] then
    local known = file.outlines[key] or { name = "", statements = {}, loops = {} }
    known.file, known.has_source = file.path, file.outlines[key] ~= nil
    file.functions[key] = known
  end
  return file.functions[key]
end

return sources
