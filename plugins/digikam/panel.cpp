#include "panel.h"

#include <QAction>
#include <QLineEdit>
#include <QPushButton>

namespace eventrec {

constexpr int BUTTON_COLUMNS = 3, TEXT_ROW = 1;

Panel::Panel(QWidget* parent)
    : QDockWidget("Album Event", parent)
{
    setObjectName("eventrec_panel");
    setWidget(new QWidget);
    m_events->setEditable(true);
    m_events->setInsertPolicy(QComboBox::NoInsert);
    m_events->lineEdit()->setPlaceholderText("Type a name for this album, or an event");
    m_events->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_events->setMinimumContentsLength(24);
    m_title->setStyleSheet("font-weight: bold");

    auto* const column = new QVBoxLayout(widget());
    column->addLayout(m_buttons);
    m_buttons->addWidget(m_events, TEXT_ROW, 0, 1, BUTTON_COLUMNS);
    for (QLabel* const label : {m_title, m_details, m_status}) {
        label->setTextFormat(Qt::PlainText);
        label->setWordWrap(true);
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // or the buttons move with the text
        column->addWidget(label);
    }
    column->addStretch();
}

void Panel::addButton(const QString& text, QAction* action)
{
    auto* const button = new QPushButton(text);
    button->setToolTip(action->toolTip());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    const int count = m_buttons->count() - 1, row = count / BUTTON_COLUMNS;
    m_buttons->addWidget(button, row + (row >= TEXT_ROW), count % BUTTON_COLUMNS);
}

void Panel::describe(const Reply& reply)
{
    const QString subject = firstFields(reply, "subject").value(0);
    if (!subject.isEmpty() && subject != m_shownSubject) {
        if (!m_shownSubject.isEmpty() && subject != m_saidSubject)
            say({});
        m_shownSubject = subject;
    }
    m_title->setText(firstFields(reply, "title").value(0));
    m_details->setText(firstFields(reply, "detail").join('\n'));
    if (const QStringList choices = firstFields(reply, "choice"); choices != m_choices) {
        const QString typed = m_events->currentText();
        m_choices = choices;
        m_events->clear();
        m_events->addItems(choices);
        m_events->setEditText(typed);
    }
}

void Panel::say(const QString& text, const QString& subject)
{
    m_saidSubject = subject;
    m_askingFor.clear();
    m_status->setText(text);
}

void Panel::askForText(const QString& action)
{
    show();
    say(action == "correct" ? "Choose or type the event, then press Enter." : "Type the name, then press Enter.");
    m_askingFor = action;
    m_events->setFocus();
}

} // namespace eventrec
