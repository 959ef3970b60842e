-- The order of `pairs` over strings and tables differs between processes, so two traces of one game would too. No
-- deterministic game can depend on that order. So a traced tick gets a `pairs` whose order is fixed.

local texts = require((...):match(".*%.") .. "texts")

local order = {}
order.__index = order

local usual_pairs = pairs

local function sorted_keys(value)
  local keys, ranks, varies = {}, {}, false
  for key in next, value do
    keys[#keys + 1] = key
    varies = varies or (type(key) ~= "number" and type(key) ~= "boolean")
  end
  if not varies or #keys < 2 then return nil end
  for _, key in ipairs(keys) do ranks[key] = type(key) == "string" and key or texts.of(key) end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    if type(a) == "number" then return a < b end
    return ranks[a] < ranks[b]
  end)
  return keys
end

-- Replaces the global `pairs`, which fixes orders while `is_on` is set. `on_use` is called whenever it does.
---@type fun(on_use: function): table
function order.fix(on_use)
  local self = setmetatable({ upvalues = {} }, order)
  function self.pairs(value)
    local step, invariant, first = usual_pairs(value)
    local keys = self.is_on and step == next and sorted_keys(invariant)
    if not keys then return step, invariant, first end
    on_use()
    local positions = {}
    for position, key in ipairs(keys) do positions[key] = position end
    return function(_, last)
      for position = (positions[last] or 0) + 1, #keys do
        local member = rawget(invariant, keys[position])
        if type(member) ~= "nil" then return keys[position], member end
      end
      return nil
    end, invariant, nil
  end
  if rawget(_G, "pairs") == usual_pairs then rawset(_G, "pairs", self.pairs) end
  return self
end

-- Many modules keep `pairs` in a local variable.
function order:fix_in(func)
  for index = 1, math.huge do
    local name, value = debug.getupvalue(func, index)
    if not name then return end
    if rawequal(value, usual_pairs) then
      debug.setupvalue(func, index, self.pairs)
      table.insert(self.upvalues, { func, index })
    end
  end
end

function order:undo()
  if rawget(_G, "pairs") == self.pairs then rawset(_G, "pairs", usual_pairs) end
  for _, each in ipairs(self.upvalues) do debug.setupvalue(each[1], each[2], usual_pairs) end
  self.is_on = false
end

return order
