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
    void say(const QString& text);
    QComboBox* events() const { return m_events; }

private:
    QGridLayout* const m_buttons = new QGridLayout;
    QComboBox* const m_events = new QComboBox;
    QLabel* const m_title = new QLabel("Select a photo");
    QLabel* const m_details = new QLabel;
    QLabel* const m_status = new QLabel;
    QStringList m_choices;
};

} // namespace eventrec
