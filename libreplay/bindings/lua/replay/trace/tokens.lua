-- Splits Lua source into tokens.

-- `kind` is "name", "number", "string" or "eof", or else the keyword or the sign itself.
---@alias Token { kind: string, from: integer, to: integer, line: integer }

local KEYWORDS = {}
for word in ([[and break do else elseif end false for function if in local nil not or repeat return then true until
               while]]):gmatch("%a+") do
  KEYWORDS[word] = true
end

local function end_of_long_bracket(text, at)
  local level = text:match("^%[(=*)%[", at)
  return level and (select(2, text:find("]" .. level .. "]", at, true)) or #text)
end

local function end_of_quoted(text, from)
  local at, quote = from + 1, text:byte(from)
  while at < #text and text:byte(at) ~= quote do at = at + (text:byte(at) == 92 and 2 or 1) end
  return at
end

local function end_of_number(text, at)
  local exponent = text:find("^0[xX]", at) and "[pP]" or "[eE]"
  return select(2, text:find("^[%w.]-" .. exponent .. "[+-]%w+", at)) or select(2, text:find("^[%w.]+", at))
end

-- Returns the kind and the end of what begins at `at`. A comment has no kind.
local function scan(text, at)
  local word = text:match("^[%a_\128-\255][%w_\128-\255]*", at)
  if word then return KEYWORDS[word] and word or "name", at + #word - 1 end
  if text:find("^%.?%d", at) then return "number", end_of_number(text, at) end
  if text:find("^%-%-", at) or (at == 1 and text:find("^#")) then
    return nil, end_of_long_bracket(text, at + 2) or text:find("\n", at, true) or #text
  end
  local last = text:find("^['\"]", at) and end_of_quoted(text, at) or end_of_long_bracket(text, at)
  if last then return "string", last end
  local sign = text:match("^%.%.?%.?", at) or text:match("^[=~<>]=", at) or text:match("^::", at) or text:sub(at, at)
  return sign, at + #sign - 1
end

---@type fun(text: string): Token[]
return function(text)
  local tokens, line, next_line = {}, 1, text:find("\n", 1, true)
  local at = text:find("%S", text:find("^\239\187\191") and 4 or 1)
  while at do
    while next_line and next_line < at do line, next_line = line + 1, text:find("\n", next_line + 1, true) end
    local kind, last = scan(text, at)
    if kind then tokens[#tokens + 1] = { kind = kind, from = at, to = last, line = line } end
    at = text:find("%S", last + 1)
  end
  tokens[#tokens + 1] = { kind = "eof", from = #text + 1, to = #text, line = line }
  return tokens
end
