-- Parses Lua source for its functions' names, and for what each of their lines stores and returns.

local here = (...):match(".*%.")
local peek = require(here .. "peek")
local tokens_of = require(here .. "tokens")

-- A reader gives an expression's value with no effects, or nil. It may follow an FFI pointer only if `is_sure`.
---@alias Reader fun(variable: (fun(name: string): any), is_sure: boolean): any
-- A variable has `variable`, and a field or an element has `owner` and `key`. `is_sure` says that the store runs
-- whenever its line does.
---@alias Target { name: string, variable: string?, owner_name: string?, owner: Reader?, key: Reader?,
---  is_sure: boolean? }
-- The simple statements that share some lines. `returns` is a count of values or a variable's name, and `argument`
-- is the source of the first argument of a call that may change it.
---@alias Statement { first: integer, last: integer, targets: Target[], returns: any, argument: string? }
---@alias Outline { name: string, statements: table<integer, Statement>, loops: table<integer, boolean> }

local PRIORITIES = {
  ["or"] = 1, ["and"] = 2, ["<"] = 3, [">"] = 3, ["<="] = 3, [">="] = 3, ["~="] = 3, ["=="] = 3, [".."] = 4,
  ["+"] = 5, ["-"] = 5, ["*"] = 6, ["/"] = 6, ["%"] = 6, ["^"] = 8,
}
local UNARY_PRIORITY = 7
local OPERATORS = {
  ["+"] = function(a, b) return a + b end, ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end, ["%"] = function(a, b) return a % b end,
  [".."] = function(a, b) return a .. b end,
}
local BLOCK_ENDS = { ["end"] = true, ["else"] = true, ["elseif"] = true, ["until"] = true, eof = true }
local CHANGERS = { insert = true, remove = true, sort = true, rawset = true, copy = true, fill = true, clear = true }

local function unknown() end
local function constant(value) return { read = function() return value end } end
local OPAQUE = { read = unknown }

local Parser = {}
Parser.__index = Parser

function Parser:kind(ahead) return (self.tokens[self.at + (ahead or 0)] or self.tokens[#self.tokens]).kind end

function Parser:accept(kind)
  if self:kind() ~= kind then return false end
  self.at = self.at + 1
  return true
end

-- Returns the token's text.
function Parser:expect(kind)
  if not self:accept(kind) then error("expected " .. kind, 0) end
  return self:source_from(self.at - 1)
end

function Parser:source_from(first)
  return (self.text:sub(self.tokens[first].from, self.tokens[self.at - 1].to):gsub("%s+", " "))
end

-- A function with no name counts as the one around it.
function Parser:body(line, name)
  local outer, depth = self.outline, self.depth
  self.outline, self.depth = { name = name or outer.name, statements = {}, loops = {} }, 0
  self:expect("(")
  repeat until not (self:accept("name") or self:accept(",") or self:accept("..."))
  self:expect(")")
  self:block()
  self:expect("end")
  -- On the last line, a return inside a block cannot be told from the function's end.
  local last_line = self.tokens[self.at - 1].line
  local last = self.outline.statements[last_line]
  if last and last.is_nested then last.returns = nil end
  self.outlines[line .. "-" .. last_line] = self.outline
  self.outline, self.depth = outer, depth
  return OPAQUE
end

function Parser:constructor()
  while not self:accept("}") do
    local name
    if self:accept("[") then
      self:expression()
      self:expect("]")
      self:expect("=")
    elseif self:kind() == "name" and self:kind(1) == "=" then
      name = self:expect("name")
      self:expect("=")
    end
    self:expression(0, name)
    if not self:accept(",") then self:accept(";") end
  end
  return OPAQUE
end

function Parser:arguments(function_name)
  if self:accept("string") then return OPAQUE end
  if self:accept("{") then return self:constructor() end
  self:expect("(")
  if self:kind() ~= ")" then
    local first = self.at
    self:expression()
    if CHANGERS[function_name] then self.argument = self:source_from(first) end
    if self:accept(",") then self:expressions() end
  end
  self:expect(")")
  return OPAQUE
end

local function indexed(owner, owner_name, key, field)
  local read_owner, read_key = owner.read, key.read
  local function read(variable, is_sure)
    return peek.index(read_owner(variable, is_sure), read_key(variable, is_sure), is_sure)
  end
  return { read = read, owner = read_owner, owner_name = owner_name, key = read_key, field = field }
end

function Parser:suffixed()
  local first, node = self.at
  if self:accept("(") then
    node = self:expression()
    self:expect(")")
  else
    local name = self:expect("name")
    node = { read = function(variable) return variable(name) end, variable = name }
  end
  while true do
    local kind = self:kind()
    local so_far = (kind == "." or kind == "[") and self:source_from(first)
    if self:accept(".") then
      local field = self:expect("name")
      node = indexed(node, so_far, constant(field), field)
    elseif self:accept("[") then
      node = indexed(node, so_far, self:expression())
      self:expect("]")
    elseif self:accept(":") then
      self:expect("name")
      node = self:arguments()
    elseif kind == "(" or kind == "{" or kind == "string" then
      node = self:arguments(node.field or node.variable)
    else
      return node
    end
  end
end

function Parser:operand(name)
  local kind, line = self:kind(), self.tokens[self.at].line
  if kind == "number" then return constant(tonumber(self:expect(kind))) end
  if kind == "string" then return constant(self:expect(kind):match("^['\"]([^\\ ]*).$")) end
  if self:accept("true") or self:accept("false") then return constant(kind == "true") end
  if self:accept("nil") or self:accept("...") then return OPAQUE end
  if self:accept("{") then return self:constructor() end
  if self:accept("function") then return self:body(line, name) end
  if not (self:accept("not") or self:accept("-") or self:accept("#")) then return self:suffixed() end
  local read = self:expression(UNARY_PRIORITY).read
  return { read = function(...)
    local value = read(...)
    if kind == "#" and type(value) == "table" then return #value end
    return kind == "-" and type(value) == "number" and -value or nil
  end }
end

local function combined(sign, left, right)
  local apply = OPERATORS[sign]
  local function fits(value) return type(value) == "number" or (sign == ".." and type(value) == "string") end
  return not apply and OPAQUE or { read = function(...)
    local a, b = left.read(...), right.read(...)
    return fits(a) and fits(b) and apply(a, b) or nil
  end }
end

-- `name` is what a function gets if the expression is one.
function Parser:expression(least, name)
  local node = self:operand(name)
  while (PRIORITIES[self:kind()] or 0) > (least or 0) do
    local sign = self:expect(self:kind())
    node = combined(sign, node, self:expression(PRIORITIES[sign]))
  end
  return node
end

function Parser:expressions(name)
  local nodes = { self:expression(0, name) }
  while self:accept(",") do nodes[#nodes + 1] = self:expression() end
  return nodes
end

-- Returns the entry for the simple statement that began at the token `first` and has just ended.
function Parser:entry(first)
  local statements, line = self.outline.statements, self.tokens[first].line
  local statement = statements[line] or { first = line, targets = {} }
  statement.last, statement.argument = self.tokens[self.at - 1].line, self.argument or statement.argument
  for each = line, statement.last do statements[each] = statement end
  return statement
end

function Parser:assignment_or_call(first)
  local is_sure, targets = first == 1 or self.tokens[first - 1].line < self.tokens[first].line, {}
  repeat
    local from = self.at
    local node = self:suffixed()
    targets[#targets + 1] = { name = self:source_from(from), variable = node.variable, owner = node.owner,
                              owner_name = node.owner_name, key = node.key, is_sure = is_sure }
  until not self:accept(",")
  local is_assignment = self:accept("=")
  if is_assignment then self:expressions(targets[1].name) end
  local all = self:entry(first).targets
  for i = 1, is_assignment and #targets or 0 do all[#all + 1] = targets[i] end
end

function Parser:return_values(first)
  local nodes = (BLOCK_ENDS[self:kind()] or self:kind() == ";") and {} or self:expressions()
  local statement, returns = self:entry(first), #nodes == 1 and nodes[1].variable or #nodes
  -- Of two unlike returns on one line, it is not known which ran.
  statement.returns = (statement.returns == nil or statement.returns == returns) and returns
  statement.is_nested = self.depth > 1
end

function Parser:declaration(first, line)
  if self:accept("function") then return self:body(line, self:expect("name")) end
  local name = self:expect("name")
  while self:accept(",") do self:expect("name") end
  if self:accept("=") then self:expressions(name) end
  self:entry(first)
end

function Parser:loop_head(line)
  self.outline.loops[line] = true
  while not (self:accept("=") or self:accept("in")) do
    self:expect("name")
    self:accept(",")
  end
  self:expressions()
end

function Parser:statement()
  local first, line = self.at, self.tokens[self.at].line
  self.argument = nil
  if self:accept("if") then
    repeat
      self:expression()
      self:expect("then")
      self:block()
    until not self:accept("elseif")
    if self:accept("else") then self:block() end
    self:expect("end")
  elseif self:accept("while") then
    self:expression()
  elseif self:accept("for") then
    self:loop_head(line)
  elseif self:accept("do") then
    self:block()
    self:expect("end")
  elseif self:accept("repeat") then
    self:block()
    self:expect("until")
    self:expression()
  elseif self:accept("function") then
    repeat self:expect("name") until not (self:accept(".") or self:accept(":"))
    self:body(line, self:source_from(first + 1))
  elseif self:accept("local") then
    self:declaration(first, line)
  elseif self:accept("return") then
    self:return_values(first)
  elseif self:accept("::") or (self:kind() == "name" and self:kind(1) == "name") then
    self.at = self.at + 2  -- This is a label or a goto.
  elseif not (self:accept(";") or self:accept("break")) then
    self:assignment_or_call(first)
  end
end

function Parser:block()
  self.depth = self.depth + 1
  while not BLOCK_ENDS[self:kind()] do self:statement() end
  self.depth = self.depth - 1
end

-- Returns the outline of each function by its first and last line, as in "3-9", and that of the rest as "main".
-- Returns nil if the text is not Lua.
---@type fun(text: string): table<string, Outline>?
return function(text)
  local main = { name = "main chunk", statements = {}, loops = {} }
  local parser = { text = text, tokens = tokens_of(text), at = 1, depth = 0, outline = main }
  parser.outlines = { main = main }
  return pcall(Parser.block, setmetatable(parser, Parser)) and parser:kind() == "eof" and parser.outlines or nil
end
