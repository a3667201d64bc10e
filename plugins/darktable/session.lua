-- Connects the panel and the library with eventrec: the selection, the user's actions, and the daemon's changes.

local dt = require "darktable"
local bridge = require "eventrec.bridge"
local catalogue = require "eventrec.catalogue"
local imports = require "eventrec.imports"
local panel = require "eventrec.panel"

local SELECTION_QUIET_MS, IMPORT_QUIET_MS, RETRY_SECONDS = 150, 1500, 30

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

-- One at a time, so that the last tag on record is the last one attached.
local function deliver(reply)
  if #reply.tag == 0 then return end
  while delivering do dt.control.sleep(20) end
  delivering = true
  local ok, problem = pcall(function() bridge.call("record", catalogue.apply(reply)) end)
  delivering = false
  if not ok then error(problem, 0) end
end

local function perform(action, images, event)
  local records = catalogue.with_folders(catalogue.photo_records(images))
  records[#records + 1] = {"event", event or ""}
  panel.say("Waiting for eventrec…")
  local reply = bridge.call(action, records, panel.say)
  deliver(reply)
  catalogue.reveal(reply)
  panel.say(reply.message[1][1])
  refresh()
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

local function action(name, event)
  return on_selection(function(images) perform(name, images, event) end)
end

local correct = on_selection(function(images)
  perform("correct", images, panel.chosen_event())
  panel.forget_typed_event()
end)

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
    {"correct", "give this album the event chosen above", correct},
    {"no event", "this album is no occasion", action("correct", "none")},
    {"remove tags", "remove eventrec's tags from the selected photos", action("remove")},
  },
}
dt.register_event("eventrec", "selection-changed", refresh)
dt.register_event("eventrec", "post-import-image", tag_imports)
tag_imports()
dt.control.dispatch(follow)
