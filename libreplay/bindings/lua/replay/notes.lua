-- Values that a game offers to `replay blame`.

-- `listener` is set only while a tick is traced.
---@type { listener: fun(label: string, value: any)?, note: fun(label: string, value: any) }
local notes = { listener = nil }

function notes.note(label, value)
  if notes.listener then notes.listener(label, value) end
end

return notes
