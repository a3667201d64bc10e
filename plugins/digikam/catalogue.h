// digiKam's database, by path.
#pragma once

#include "bridge.h"

#include <atomic>

namespace eventrec {

// A "folder" record for each of digiKam's albums.
Request folderRecords();

// Carries out a reply's "tag" records, and returns a "delivered" record for each photo that digiKam has.
// It may run on any thread. Only the database changes: the daemon has written the sidecars already, and digiKam's own
// writing might go into the photos.
Request applyTags(const Reply& reply, const std::atomic_bool& quitting);

} // namespace eventrec
