#include "bridge.h"

#include <QFile>
#include <QStandardPaths>

namespace eventrec {

namespace {

QByteArray encoded(const QStringList& record)
{
    QByteArrayList fields;
    for (const QString& field : record)
        fields << field.toUtf8().toPercentEncoding("/ ");
    return fields.join('\t') + '\n';
}

QStringList decoded(const QByteArray& line)
{
    QStringList record;
    for (const QByteArray& field : line.chopped(line.endsWith('\n')).split('\t'))
        record << QString::fromUtf8(QByteArray::fromPercentEncoding(field));
    return record;
}

} // namespace

QStringList firstFields(const Reply& reply, const QString& kind)
{
    QStringList firsts;
    for (const QStringList& fields : reply.value(kind))
        firsts << fields.value(0);
    return firsts;
}

QStringList installedCommand()
{
    QFile file(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/eventrec-digikam/command");
    return file.open(QIODevice::ReadOnly) ? decoded(file.readLine()).mid(1) : QStringList();
}

Call::Call(QObject* parent, const QString& action, const Request& request, std::function<void(const Reply&)> done)
    : QProcess(parent)
    , m_done(std::move(done))
{
    static const QStringList command = installedCommand();
    setProcessChannelMode(MergedChannels);
    connect(this, &QProcess::readyRead, this, &Call::readRecords);
    connect(this, &QProcess::finished, this, &Call::finish);
    connect(
        this, &QProcess::errorOccurred, this,
        [this](ProcessError error) {
            if (error == FailedToStart) {
                m_lastLine = errorString();
                finish();
            }
        },
        Qt::QueuedConnection);
    start(command.value(0), command.mid(1) << "host" << "call" << action);
    write(encoded({"protocol", "2"}));
    write(encoded({"catalogue", "digikam"}));
    for (const QStringList& record : request)
        write(encoded(record));
    closeWriteChannel();
}

Call::~Call()
{
    disconnect();
    kill();
    waitForFinished();
}

void Call::readRecords()
{
    while (canReadLine()) {
        const QStringList record = decoded(readLine());
        m_lastLine = record.join(' ');
        if (record.first() == "progress")
            Q_EMIT progressed(record.value(1));
        else
            m_reply[record.first()] << record.mid(1);
    }
}

void Call::finish()
{
    if (!m_reply.contains("end")) {
        const QString advice = "eventrec could not be run. Run “eventrec plugin install digikam” again. (%1)";
        m_reply = {{"error", {{advice.arg(m_lastLine)}}}};
    }
    deleteLater();
    m_done(m_reply);
}

} // namespace eventrec
