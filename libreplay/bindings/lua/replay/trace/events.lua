-- The events of a trace, its frames and its limits. formats/protocol.md gives their JSON.

local folder = (...):match("(.*%.).+%.")
local json = require(folder .. "json")

-- Each event is its kind, its frame, and then the name and the text of each value.
---@class Events
---@field list table[]
---@field lists_lines boolean
local events = {}
events.__index = events

-- After this many events, lines are no longer listed.
events.MOST = 250000

---@type fun(window: { first: integer, last: integer }?): Events
function events.new(window)
  local self = { list = {}, frames = {}, places = {}, limits = {}, writes = {}, notes = 0, window = window }
  self.lists_lines = not window or (window.first == 0 and window.last > 0)
  return setmetatable(self, events)
end

function events:limit(sentence)
  if self.limits[sentence] then return end
  self.limits[sentence] = true
  table.insert(self.limits, sentence)
end

function events:narrow() self.lists_lines, self.narrowed_after = false, self.narrowed_after or #self.list end

function events:follow_window()
  if not self.window or self.narrowed_after then return end
  local count = self.notes + #self.writes
  self.lists_lines = self.window.first <= count and count < self.window.last
end

-- Returns the frames of a function that was called from the frame `caller`, by their lines.
---@type fun(self: Events, caller: integer?, known: Function): table<integer, integer>
function events:places_of(caller, known)
  local by_function = self.places[caller or -1] or {}
  self.places[caller or -1] = by_function
  by_function[known] = by_function[known] or setmetatable({}, { __index = function(places, line)
    places[line] = #self.frames
    local frame = { ["function"] = known.name, file = known.file, line = line, caller = caller }
    table.insert(self.frames, json.encode(frame))
    return places[line]
  end })
  return by_function[known]
end

function events:add_line(frame)
  local event = { "line", frame }
  self.list[#self.list + 1] = event
  if #self.list >= events.MOST then self:narrow() end
  return event
end

function events:add_note(frame, label, text)
  if self.notes == events.MOST then return self:limit(("Only the first %d notes are listed."):format(events.MOST)) end
  self.list[#self.list + 1], self.notes = { "note", frame, label, text }, self.notes + 1
  self:follow_window()
end

local function json_of_event(event)
  local values = {}
  for i = 3, #event, 2 do
    values[#values + 1] = '{"name":' .. json.quoted(event[i]) .. ',"after":' .. json.quoted(event[i + 1]) .. "}"
  end
  return ('{"kind":"%s","frame":%d,"values":[%s]}'):format(event[1], event[2], table.concat(values, ","))
end

---@type fun(self: Events): string
function events:json()
  local writes_after, parts, narrowed = {}, {}, ""
  for _, write in ipairs(self.writes) do
    local position = write.store.position
    writes_after[position] = writes_after[position] or {}
    table.insert(writes_after[position], write)
  end
  for position = 0, #self.list do
    if position > 0 then parts[#parts + 1] = json_of_event(self.list[position]) end
    for i = 1, writes_after[position] and #writes_after[position] or 0 do
      local write = writes_after[position][i]
      parts[#parts + 1] = ('{"kind":"write","frame":%d,"values":[{"name":%s,"before":%s,"after":%s}]}')
        :format(write.store.frame, json.quoted(write.path), json.quoted(write.before), json.quoted(write.after))
    end
    if position == self.narrowed_after then narrowed = (',"narrowedAfter":%d'):format(#parts) end
  end
  local limits = json.encode({ unpack(self.limits) })
  return ('{"frames":[%s],"events":[%s],"hasEveryLine":%s%s,"limits":%s}'):format(table.concat(self.frames, ","),
    table.concat(parts, ","), tostring(narrowed == "" and not self.window), narrowed, limits)
end

return events
