// Calls `eventrec host` without holding up digiKam. plugins/README.md describes the records.
#pragma once

#include <QHash>
#include <QProcess>
#include <QStringList>

#include <functional>

namespace eventrec {

using Request = QList<QStringList>;               // each record starts with its kind
using Reply = QHash<QString, QList<QStringList>>; // the records' fields, by kind

QStringList firstFields(const Reply& reply, const QString& kind);

// The command that `eventrec plugin install digikam` has noted; empty if this user has not installed the plugin.
QStringList installedCommand();

// One run of the command. It deletes itself after `done`, which gets an "error" record if the action failed.
class Call : public QProcess {
    Q_OBJECT

public:
    Call(QObject* parent, const QString& action, const Request& request, std::function<void(const Reply&)> done);
    ~Call() override;

Q_SIGNALS:
    void progressed(const QString& text);

private:
    void readRecords();
    void finish();

    std::function<void(const Reply&)> m_done;
    Reply m_reply;
    QString m_lastLine;
};

} // namespace eventrec
