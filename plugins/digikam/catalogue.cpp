#include "catalogue.h"

#include "albummanager.h"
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

QStringList tagPaths(const QString& field)
{
    return tagPath(field).split('\n', Qt::SkipEmptyParts);
}

QString pathOf(int tagId)
{
    return TagsCache::instance()->tagPath(tagId, TagsCache::NoLeadingSlash);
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
    for (const QStringList& fields : reply.value("tags")) {
        if (quitting)
            break;
        ItemInfo item = ItemInfo::fromLocalFile(fields.value(0));
        if (item.isNull())
            continue;
        const QStringList due = tagPaths(fields.value(1)), detach = tagPaths(fields.value(3));
        QStringList attach = tagPaths(fields.value(2));
        for (const int id : item.tagIds()) {
            const QString path = pathOf(id);
            attach.removeAll(path);
            if (detach.contains(path) || (detach.contains("*") && ours.contains(path) && !due.contains(path)))
                item.removeTag(id);
        }
        for (const QString& path : attach)
            item.setTag(tags->getOrCreateTag(path));
        delivered << QStringList{"delivered", fields.value(0), fields.value(1)};
        transaction.allowLift();
    }
    return delivered;
}

void pruneTags(const Reply& reply)
{
    QHash<QString, TagShortInfo> byPath;
    QHash<int, int> children;
    const QList<TagShortInfo> all = CoreDbAccess().db()->getTagShortInfos();
    for (const TagShortInfo& tag : all) {
        byPath[pathOf(tag.id)] = tag;
        ++children[tag.pid];
    }
    for (const QString& name : firstFields(reply, "prune")) {
        const TagShortInfo tag = byPath.value(tagPath(name));
        if (tag.isNull() || children.value(tag.id) || !CoreDbAccess().db()->getItemIDsInTag(tag.id).isEmpty())
            continue;
        // The sidebar would go on showing a tag that is deleted only in the database. It lists a new one a little late.
        if (TAlbum* const listed = AlbumManager::instance()->findTAlbum(tag.id)) {
            if (QString refusal; !AlbumManager::instance()->deleteTAlbum(listed, refusal))
                continue;
        } else {
            CoreDbAccess().db()->deleteTag(tag.id);
        }
        --children[tag.pid];
    }
}

Request detachedRecords(qlonglong itemId, int tagId)
{
    const ItemInfo item(itemId);
    if (item.filePath().isEmpty() || item.tagIds().contains(tagId) || !TagsCache::instance()->hasTag(tagId))
        return {};
    return {{"detached", item.filePath(), pathOf(tagId).replace('/', '|')}};
}

} // namespace eventrec
