-- Finds newly imported photos by their rising ids. darktable's events miss a folder given on its command line, and
-- the user may quit before an import is recognised.

local dt = require "darktable"
local catalogue = require "eventrec.catalogue"

local imports = {}

local MARK_FILE = dt.configuration.config_dir .. "/eventrec/last-import" -- preferences are saved only on a clean exit

local function newest()
  return #dt.database > 0 and dt.database[#dt.database] or nil
end

local function mark_of(image)
  return image and image.id .. " " .. catalogue.path_of(image) or "0"
end

local seen_id

function imports.mark_seen(mark)
  seen_id = tonumber(mark:match("^%d+"))
  local file <close> = io.open(MARK_FILE, "wb")
  if file then file:write(mark) end
end

-- The photos imported since the last mark, and the mark that covers them.
function imports.unseen()
  local images, last = {}, newest()
  for id = seen_id + 1, last and last.id or 0 do
    local image = dt.database.get_image(id)
    if image and image.duplicate_index == 0 then images[#images + 1] = image end
  end
  return images, mark_of(last)
end

-- A mark that does not fit is from another library, whose photos are not new.
local file <close> = io.open(MARK_FILE, "rb")
local stored = file and file:read("a") or ""
local id = tonumber(stored:match("^%d+") or "")
imports.mark_seen(id and mark_of(id > 0 and dt.database.get_image(id) or nil) == stored and stored or mark_of(newest()))

return imports
