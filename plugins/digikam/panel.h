// The "Album Event" panel.
#pragma once

#include "bridge.h"

#include <QComboBox>
#include <QDockWidget>
#include <QGridLayout>
#include <QLabel>

namespace eventrec {

class Panel : public QDockWidget {
public:
    explicit Panel(QWidget* parent);

    void addButton(const QString& text, QAction* action);
    void describe(const Reply& reply);
    // `subject` is the album that the text is about. The text goes when the selection moves on to another.
    void say(const QString& text, const QString& subject = {});
    // Enter carries this action out for as long as the panel asks.
    void askForText(const QString& action);
    QString actionOfEnter() const { return m_askingFor.isEmpty() ? "correct" : m_askingFor; }
    QComboBox* events() const { return m_events; }

private:
    QGridLayout* const m_buttons = new QGridLayout;
    QComboBox* const m_events = new QComboBox;
    QLabel* const m_title = new QLabel("Select a photo");
    QLabel* const m_details = new QLabel;
    QLabel* const m_status = new QLabel;
    QStringList m_choices;
    QString m_shownSubject, m_saidSubject, m_askingFor;
};

} // namespace eventrec
