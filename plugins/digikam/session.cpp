#include "session.h"

#include "catalogue.h"

#include "coredbaccess.h"
#include "coredbwatch.h"

#include <QLineEdit>
#include <QtConcurrentRun>

namespace eventrec {

using namespace Digikam;
using namespace std::chrono_literals;

Session::Session(QMainWindow* window, QWidget* view)
    : m_view(view)
    , m_panel(new Panel(window))
{
    window->addDockWidget(Qt::RightDockWidgetArea, m_panel);
    m_panel->hide();

    m_refreshSoon.setSingleShot(true);
    m_refreshSoon.setInterval(150ms);
    m_refreshSoon.callOnTimeout(this, &Session::refresh);
    connect(m_panel, &QDockWidget::visibilityChanged, this, [this] { m_refreshSoon.start(); });
    connect(m_panel->events()->lineEdit(), &QLineEdit::returnPressed, this, [this] {
        perform(m_panel->actionOfEnter(), m_panel->events()->currentText());
    });
    // The view's class is not exported, so its signals and slots are reached by name.
    connect(view, SIGNAL(signalImageSelected(ItemInfoList,ItemInfoList)), this, SLOT(select(ItemInfoList)));

    // By default digiKam reads no sidecars, so the photos that it has just found are owed their tags.
    m_syncSoon.setSingleShot(true);
    m_syncSoon.callOnTimeout(this, [this] { follow("sync", "0"); });
    connect(CoreDbAccess::databaseWatch(), &CoreDbWatch::collectionImageChange, this,
            [this](const CollectionImageChangeset& change) {
                if (change.operation() == CollectionImageChangeset::Added)
                    m_syncSoon.start(1500ms);
            });
    m_syncSoon.start(0ms);

    // Nor does it write any, so eventrec would never learn that the user has removed a tag.
    m_reportSoon.setSingleShot(true);
    m_reportSoon.setInterval(1s);
    m_reportSoon.callOnTimeout(this, &Session::reportDetachments);
    connect(CoreDbAccess::databaseWatch(), &CoreDbWatch::imageTagChange, this, [this](const ImageTagChangeset& change) {
        if (change.operation() != ImageTagChangeset::Removed)
            return;
        for (const qlonglong item : change.ids()) {
            for (const int tag : change.tags())
                m_detached.insert({item, tag});
        }
        m_reportSoon.start();
    });
}

Session::~Session()
{
    m_quitting = true;
    m_worker.waitForDone();
}

void Session::perform(const QString& action, const QString& text)
{
    m_panel->show();
    if (m_action) {
        m_panel->say("eventrec is still busy with your last request.");
        return;
    }
    m_panel->say("Waiting for eventrec…");
    const Request request = folderRecords() + selectionRecords() + Request{{"text", text}};
    m_action = new Call(this, action, request, [this, text](const Reply& reply) {
        m_action = nullptr;
        // After a refusal the text stays, for another button.
        if (!reply.contains("error") && !text.isEmpty() && text == m_panel->events()->currentText()) {
            m_panel->events()->clearEditText();
            m_view->setFocus();
        }
        conclude(reply);
    });
    connect(m_action, &Call::progressed, m_panel, [this](const QString& progress) { m_panel->say(progress); });
}

void Session::performOnText(const QString& action)
{
    if (const QString text = m_panel->events()->currentText(); m_panel->isVisible() && !text.isEmpty())
        perform(action, text);
    else
        m_panel->askForText(action);
}

void Session::conclude(const Reply& reply)
{
    if (failed(reply))
        return;
    for (const QString& path : firstFields(reply, "reveal")) {
        if (const ItemInfo item = ItemInfo::fromLocalFile(path); !item.isNull()) {
            QMetaObject::invokeMethod(m_view, "slotGotoAlbumAndItem", Q_ARG(ItemInfo, item));
            break;
        }
    }
    deliver(reply, [this, messages = reply.value("message")] {
        for (const QStringList& fields : messages)
            m_panel->say(fields.value(0), fields.value(1));
    });
}

// Not during a delivery, whose own changes eventrec tells from the user's only once they are on record.
void Session::reportDetachments()
{
    if (!m_deliveries.isEmpty()) {
        m_reportSoon.start();
        return;
    }
    Request records;
    for (const auto& [item, tag] : std::exchange(m_detached, {}))
        records += detachedRecords(item, tag);
    if (!records.isEmpty())
        new Call(this, "detached", folderRecords() + records, [this](const Reply& reply) { conclude(reply); });
}

void Session::select(const ItemInfoList& selected)
{
    m_selection = selected;
    m_refreshSoon.start();
}

Request Session::selectionRecords() const
{
    Request records;
    for (const ItemInfo& item : m_selection) {
        records << QStringList{"photo", item.filePath()};
        for (const ItemInfo& grouped : item.groupedImages())
            records << QStringList{"photo", grouped.filePath()};
    }
    return records;
}

bool Session::failed(const Reply& reply)
{
    if (reply.contains("error"))
        m_panel->say(firstFields(reply, "error").value(0));
    return reply.contains("error");
}

void Session::refresh()
{
    if (m_showing) {
        m_refreshSoon.start();
    } else if (m_panel->isVisible()) {
        m_showing = new Call(this, "show", selectionRecords(), [this](const Reply& reply) {
            if (!failed(reply))
                m_panel->describe(reply);
        });
    }
}

void Session::follow(const QString& action, const QString& revision)
{
    delete m_following;
    m_following = new Call(this, action, folderRecords() + Request{{"revision", revision}}, [this](const Reply& reply) {
        m_following = nullptr;
        if (failed(reply)) {
            m_syncSoon.start(30s);
            return;
        }
        deliver(reply, [this, revision = firstFields(reply, "revision").value(0)] {
            if (!m_following)
                follow("wait", revision);
        });
    });
}

// One at a time, so that the last tags on record are the last ones attached.
void Session::deliver(const Reply& reply, std::function<void()> then)
{
    if (!reply.contains("tags")) {
        m_refreshSoon.start();
        then();
        return;
    }
    m_deliveries.append({reply, std::move(then)});
    if (m_deliveries.size() == 1)
        deliverNext();
}

void Session::deliverNext()
{
    QtConcurrent::run(&m_worker, applyTags, m_deliveries.first().first, std::cref(m_quitting))
        .then(this, [this](const Request& delivered) {
            pruneTags(m_deliveries.first().first);
            m_refreshSoon.start();
            new Call(this, "record", delivered, [this](const Reply& reply) {
                const auto then = m_deliveries.takeFirst().second;
                if (!m_deliveries.isEmpty())
                    deliverNext();
                then();
                failed(reply);
            });
        });
}

} // namespace eventrec
