-- Gives back what the import dialog's "apply metadata" added. darktable applies it and then, if the photo has a
-- sidecar, replaces all texts and tags with the sidecar's. Without eventrec's sidecar they would have stayed.

local dt = require "darktable"

local TEXTS = {"creator", "publisher", "title", "description", "rights", "notes"}
local HIDDEN = 1 -- a bit of a field's flags; darktable applies no hidden field

local function setting(key, kind)
  return dt.preferences.read("darktable", key, kind)
end

local function began_as_ours(sidecar)
  local file <close> = io.open(sidecar, "rb")
  local text = file and file:read("a") or ""
  return text:find("urn:eventrec:xmp/", 1, true) and text:gsub("&quot;", '"'):find('"seeded":true', 1, true)
end

-- Scripts cannot ask darktable to expand its variables. Nil if the text has others than the years.
local function expanded(text, image)
  text = text:gsub("%$%(YEAR%)", os.date("%Y")):gsub("%$%(EXIF[._]YEAR%)", image.exif_datetime_taken:sub(1, 4))
  return not text:find("$(", 1, true) and text or nil
end

dt.register_event("eventrec_preset", "post-import-image", function(_, image)
  if not (setting("ui_last/import_apply_metadata", "bool") and began_as_ours(image.sidecar)) then return end
  for _, field in ipairs(TEXTS) do
    local text = expanded(setting("ui_last/import_last_" .. field, "string"), image)
    local is_shown = setting("plugins/lighttable/metadata/" .. field .. "_flag", "integer") & HIDDEN == 0
    if is_shown and text and text ~= "" and image[field] == "" then image[field] = text end
  end
  for entry in setting("ui_last/import_last_tags", "string"):gmatch("[^,]+") do
    local name = entry:match("^%s*(.-)%s*$")
    if name ~= "" then dt.tags.attach(dt.tags.create(name), image) end
  end
end)
