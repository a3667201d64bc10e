// digiKam's database, by path.
#pragma once

#include "bridge.h"

#include <atomic>

namespace eventrec {

// A "folder" record for each of digiKam's albums.
Request folderRecords();

// Carries out a reply's "tags" records, and returns a "delivered" record for each photo that digiKam has.
// It may run on any thread. Only the database changes: the daemon has written the sidecars already, and digiKam's own
// writing might go into the photos.
Request applyTags(const Reply& reply, const std::atomic_bool& quitting);

// Carries out a reply's "prune" records. It must run on the interface's thread.
void pruneTags(const Reply& reply);

// A "detached" record if the photo is still without the tag.
Request detachedRecords(qlonglong itemId, int tagId);

} // namespace eventrec
