-- The lighttable's "album event" module.

local dt = require "darktable"

local panel = {}

local LINE_LENGTH = 42 -- darktable's labels do not wrap
local PLACEHOLDER = "choose…"

local function label()
  return dt.new_widget("label"){label = "", halign = "start", ellipsize = "end"}
end

local function wrapped(text)
  local lines = {}
  for word in text:gmatch("%S+") do
    local longer = lines[1] and lines[#lines] .. " " .. word
    if longer and (utf8.len(longer) or #longer) <= LINE_LENGTH then
      lines[#lines] = longer
    else
      lines[#lines + 1] = word
    end
  end
  return table.concat(lines, "\n")
end

local function firsts(records, change)
  local fields = {}
  for index, record in ipairs(records) do fields[index] = change(record[1]) end
  return fields
end

local title, details, status = dt.new_widget("section_label"){label = "Select a photo"}, label(), label()
local choices = dt.new_widget("combobox"){label = "event", tooltip = "the event for “correct”", PLACEHOLDER}
local typed = dt.new_widget("entry"){placeholder = "type a name for this album, or an event"}
local listed = ""
local shown_subject, said_subject

-- `subject` is the album that the text is about. The text goes when the selection moves on to another.
function panel.say(text, subject)
  if dt.control.ending then return end -- a widget would wait for an interface that has gone
  said_subject = subject
  status.label = wrapped(text)
  status.tooltip = text:gsub("[&<]", {["&"] = "&amp;", ["<"] = "&lt;"})
end

function panel.show(reply)
  if dt.control.ending then return end
  local subject = reply.subject[1][1]
  if subject ~= "" and subject ~= shown_subject then
    if shown_subject and subject ~= said_subject then panel.say("") end
    shown_subject = subject
  end
  title.label = wrapped(reply.title[1][1])
  details.label = table.concat(firsts(reply.detail, wrapped), "\n")
  local names = firsts(reply.choice, tostring)
  if table.concat(names, "\n") ~= listed then
    listed = table.concat(names, "\n")
    for index = #choices, #names + 2, -1 do choices[index] = nil end
    for index, name in ipairs(names) do choices[index + 1] = name end
    choices.selected = 1
  end
end

function panel.typed_text()
  return typed.text
end

function panel.chosen_event()
  return typed.text:match("%S") and typed.text or choices.selected > 1 and choices.value or ""
end

function panel.forget_typed_text()
  typed.text = ""
end

-- `actions` are rows of {name, tooltip, function}.
function panel.register(actions)
  local rows = {}
  for index, row in ipairs(actions) do
    local buttons = {orientation = "horizontal"}
    for _, action in ipairs(row) do
      local name, tooltip, run = table.unpack(action)
      table.insert(buttons, dt.new_widget("button"){label = name, tooltip = tooltip, clicked_callback = run})
      dt.register_event("eventrec " .. name, "shortcut", run, "eventrec: " .. name)
    end
    rows[index] = dt.new_widget("box")(buttons)
  end
  -- What changes in height comes last, so that the buttons stay under the pointer.
  local box = dt.new_widget("box"){
    orientation = "vertical", rows[1], typed, rows[2], choices, rows[3], rows[4], title, details, status,
  }
  local place = {[dt.gui.views.lighttable] = {"DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 2000}}
  dt.register_lib("eventrec", "album event", true, false, place, box)
end

return panel
