-- Connects the panel and the library with eventrec: the selection, the user's actions, and the daemon's changes.

local dt = require "darktable"
local bridge = require "eventrec.bridge"
local catalogue = require "eventrec.catalogue"
local detachments = require "eventrec.detachments"
local imports = require "eventrec.imports"
local luarc = require "eventrec.luarc"
local panel = require "eventrec.panel"

local SELECTION_QUIET_MS, IMPORT_QUIET_MS, CHECK_MS, RETRY_SECONDS = 150, 1500, 1000, 30

dt.preferences.register("eventrec", "tag_imports", "bool", "eventrec: tag new imports",
  "recognise the event of photos as they are imported", true)

local function attempt(work)
  local ok, problem = pcall(work)
  if not ok then panel.say(tostring(problem)) end
  return ok
end

-- Returns a trigger. `work` runs once the triggers have paused, and never twice at a time.
local function when_quiet(milliseconds, work)
  local triggered, running = false, false
  return function()
    triggered = true
    if running then return end
    running = true
    dt.control.dispatch(function()
      while triggered do
        triggered = false
        dt.control.sleep(milliseconds)
        if not triggered and not dt.control.ending then attempt(work) end
      end
      running = false
    end)
  end
end

local refresh = when_quiet(SELECTION_QUIET_MS, function()
  panel.show(bridge.call("show", catalogue.photo_records(dt.gui.selection())))
end)

local delivering = false

-- One at a time, so that the last tags on record are the last ones attached.
local function deliver(reply)
  if #reply.tags == 0 then return end
  while delivering do dt.control.sleep(20) end
  delivering = true
  local ok, problem = pcall(function()
    bridge.call("record", catalogue.apply(reply))
    detachments.watch_selection()
  end)
  delivering = false
  if not ok then error(problem, 0) end
end

local function conclude(reply)
  deliver(reply)
  catalogue.reveal(reply)
  for _, message in ipairs(reply.message) do panel.say(table.unpack(message)) end
  refresh()
end

local function perform(action, images, text)
  local records = catalogue.with_folders(catalogue.photo_records(images))
  records[#records + 1] = {"text", text or ""}
  panel.say("Waiting for eventrec…")
  conclude(bridge.call(action, records, panel.say))
end

local function report_detachments()
  if delivering then return end
  local records = detachments.collect()
  if #records > 0 then conclude(bridge.call("detached", catalogue.with_folders(records))) end
end

local function keep_checking()
  while not dt.control.ending do
    attempt(report_detachments)
    attempt(luarc.restore)
    dt.control.sleep(CHECK_MS)
  end
end

local busy = false

local function on_selection(work)
  return function()
    if busy then return dt.print("eventrec is still busy with your last request") end
    busy = true
    local ok, problem = pcall(work, dt.gui.selection())
    busy = false
    if not ok then
      panel.say(tostring(problem))
      dt.print("eventrec: see the “album event” module for what went wrong")
    end
  end
end

local function action(name, text)
  return on_selection(function(images) perform(name, images, text) end)
end

-- After a refusal the text stays, for another button.
local function action_on_text(name, read_text)
  return on_selection(function(images)
    perform(name, images, read_text())
    panel.forget_typed_text()
  end)
end

local tag_imports = when_quiet(IMPORT_QUIET_MS, function()
  local images, mark = imports.unseen()
  if #images > 0 and dt.preferences.read("eventrec", "tag_imports", "bool") then perform("recognise", images) end
  imports.mark_seen(mark)
end)

local function follow()
  local revision
  while not dt.control.ending do
    local ok = attempt(function()
      local records = catalogue.with_folders{{"revision", revision or "0"}}
      local reply = bridge.call(revision and "wait" or "sync", records)
      deliver(reply)
      revision = reply.revision[1][1]
      refresh()
    end)
    local retry_at = os.time() + RETRY_SECONDS
    while not ok and os.time() < retry_at and not dt.control.ending do dt.control.sleep(250) end
  end
end

panel.register{
  {
    {"recognise", "recognise and tag the albums of the selected photos", action("recognise")},
    {"confirm", "agree with the event shown for this album", action("confirm")},
    {"next question", "show the album whose answer would teach most", action("question")},
  },
  {
    {"name album", "give this album the typed name", action_on_text("name_album", panel.typed_text)},
    {"name trip", "give this album's trip the typed name", action_on_text("name_trip", panel.typed_text)},
    {"new event", "add the typed kind of event, for this album", action_on_text("new_event", panel.typed_text)},
  },
  {
    {"correct", "give this album the event typed or chosen above", action_on_text("correct", panel.chosen_event)},
    {"no event", "this album is no occasion", action("correct", "none")},
    {"take out", "the selected photos belong to no occasion and no trip", action("take_out")},
  },
  {
    {"is a trip", "this album is a trip", action("trip")},
    {"no trip", "this album's trip is no trip", action("no_trip")},
    {"remove tags", "remove eventrec's tags from the selected photos", action("remove")},
  },
}
dt.register_event("eventrec", "selection-changed", refresh)
dt.register_event("eventrec_detachments", "selection-changed",
  when_quiet(SELECTION_QUIET_MS, detachments.watch_selection))
dt.register_event("eventrec", "post-import-image", tag_imports)
tag_imports()
detachments.watch_selection()
dt.control.dispatch(follow)
dt.control.dispatch(keep_checking)
