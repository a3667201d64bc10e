// Connects digiKam's main window with eventrec: the selection, the user's actions, and the daemon's changes.
#pragma once

#include "bridge.h"
#include "panel.h"

#include "iteminfo.h"

#include <QMainWindow>
#include <QPointer>
#include <QSet>
#include <QThreadPool>
#include <QTimer>

namespace eventrec {

using Digikam::ItemInfoList; // the view's signal is found by this spelling

class Session : public QObject {
    Q_OBJECT

public:
    Session(QMainWindow* window, QWidget* view);
    ~Session() override;

    Panel* panel() const { return m_panel; }
    void perform(const QString& action, const QString& text = {});
    // With the panel's text. Without any, it asks for some.
    void performOnText(const QString& action);

private Q_SLOTS:
    void select(const ItemInfoList& selected);

private:
    Request selectionRecords() const;
    bool failed(const Reply& reply);
    void conclude(const Reply& reply);
    void refresh();
    void reportDetachments();
    void follow(const QString& action, const QString& revision);
    void deliver(const Reply& reply, std::function<void()> then);
    void deliverNext();

    QWidget* const m_view;
    Panel* const m_panel;
    ItemInfoList m_selection;
    QPointer<Call> m_action, m_showing, m_following;
    QTimer m_refreshSoon, m_syncSoon, m_reportSoon;
    QSet<std::pair<qlonglong, int>> m_detached; // the ids of a photo and a tag
    QList<std::pair<Reply, std::function<void()>>> m_deliveries; // the first is under way
    std::atomic_bool m_quitting = false;
    QThreadPool m_worker;
};

} // namespace eventrec
