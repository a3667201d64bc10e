-- eventrec for darktable: shows the selection's event, takes answers, and keeps the library's tags up to date.

local dt = require "darktable"

if not dt.configuration.has_gui then return end -- widgets hang in darktable-cli

package.path = package.path .. ";" .. dt.configuration.config_dir .. "/?.lua"
require "eventrec.imports" -- at once, to know which photos were there before
require "eventrec.preset"

local IDLE_SAMPLES, SAMPLE_MS = 10, 100

-- Taken to be so where there is no /proc.
local function main_thread_sleeps()
  local status <close> = io.open("/proc/self/stat")
  return not status or status:read("a"):match(".*%) (%a)") == "S"
end

-- Scripts start while darktable is still starting, and a widget that is made before its main loop runs deadlocks it.
-- No event marks that moment, and on a busy machine no fixed delay is enough, so wait until the main thread idles.
-- Adding a module from another view, as after `darktable photo.raw`, is not safe either.
dt.control.dispatch(function()
  local idle = 0
  while idle < IDLE_SAMPLES or dt.gui.current_view().id ~= "lighttable" do
    dt.control.sleep(SAMPLE_MS)
    if dt.control.ending then return end
    if main_thread_sleeps() then idle = idle + 1 end
  end
  require "eventrec.session"
end)
