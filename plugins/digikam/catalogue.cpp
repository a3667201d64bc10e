#include "catalogue.h"

#include "collectionmanager.h"
#include "coredb.h"
#include "coredbaccess.h"
#include "coredboperationgroup.h"
#include "iteminfo.h"
#include "tagscache.h"

#include <QDir>
#include <QSet>

namespace eventrec {

using namespace Digikam;

namespace {

constexpr int LONGEST_TRANSACTION_MS = 200; // then digiKam's interface gets its turn at the database

QString tagPath(QString tag)
{
    return tag.replace('|', '/');
}

} // namespace

Request folderRecords()
{
    Request records;
    const QList<AlbumShortInfo> albums = CoreDbAccess().db()->getAlbumShortInfos();
    for (const AlbumShortInfo& album : albums) {
        const QString root = CollectionManager::instance()->albumRootPath(album.albumRootId);
        if (!root.isEmpty())
            records << QStringList{"folder", QDir::cleanPath(root + album.relativePath)};
    }
    return records;
}

Request applyTags(const Reply& reply, const std::atomic_bool& quitting)
{
    TagsCache* const tags = TagsCache::instance();
    QSet<QString> ours;
    for (const QString& tag : firstFields(reply, "ours"))
        ours << tagPath(tag);

    Request delivered;
    CoreDbOperationGroup transaction;
    transaction.setMaximumTime(LONGEST_TRANSACTION_MS);
    for (const QStringList& fields : reply.value("tag")) {
        if (quitting)
            break;
        ItemInfo item = ItemInfo::fromLocalFile(fields.value(0));
        if (item.isNull())
            continue;
        const QString wanted = tagPath(fields.value(1)), former = tagPath(fields.value(2));
        bool missing = !wanted.isEmpty();
        for (const int id : item.tagIds()) {
            const QString path = tags->tagPath(id, TagsCache::NoLeadingSlash);
            if (path == wanted)
                missing = false;
            else if (ours.contains(path) || path == former)
                item.removeTag(id);
        }
        if (missing)
            item.setTag(tags->getOrCreateTag(wanted));
        delivered << QStringList{"delivered", fields.value(0), fields.value(1)};
        transaction.allowLift();
    }
    return delivered;
}

} // namespace eventrec
