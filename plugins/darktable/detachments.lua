-- Notices the tags that are detached from the selected photos. darktable has no event for that, and may be set to
-- write no sidecar from which eventrec would learn it.

local dt = require "darktable"
local catalogue = require "eventrec.catalogue"

local detachments = {}

local MOST_WATCHED = 200 -- each costs a query at every look

local watched, found = {}, {} -- the tags last seen, by image id; "detached" records

local function look()
  for id, before in pairs(watched) do
    local image = dt.database.get_image(id)
    local now = image and catalogue.tags_of(image)
    for name in pairs(now and before or {}) do
      if not now[name] then found[#found + 1] = {"detached", catalogue.path_of(image), name} end
    end
    watched[id] = now
  end
end

function detachments.watch_selection()
  local images = dt.gui.selection()
  look()
  watched = {}
  for _, image in ipairs(#images <= MOST_WATCHED and images or {}) do
    if image.duplicate_index == 0 then watched[image.id] = catalogue.tags_of(image) end
  end
end

-- The "detached" records since the last call.
function detachments.collect()
  look()
  local records = found
  found = {}
  return records
end

return detachments
