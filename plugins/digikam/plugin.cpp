// eventrec for digiKam: the entry point, and the actions in the Tools menu.

#include "session.h"

#include "dplugingeneric.h"

#include <memory>

#define EVENTREC_IID "org.kde.digikam.plugin.generic.Eventrec"

namespace eventrec {

using namespace Digikam;

class Plugin : public DPluginGeneric {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID EVENTREC_IID)
    Q_INTERFACES(Digikam::DPluginGeneric)

public:
    QString name() const override { return "eventrec"; }
    QString iid() const override { return EVENTREC_IID; }
    QString description() const override { return "Recognises the event of an album and tags its photos"; }
    QString details() const override { return "Select a photo, then choose one of the Event entries in the Tools menu."; }
    QList<DPluginAuthor> authors() const override { return {}; }
    void cleanUp() override { m_session.reset(); }

    // Called for the editor and the light table too, which have no album view.
    void setup(QObject* const parent) override
    {
        m_window = qobject_cast<QMainWindow*>(parent);
        if (!m_window || !shouldLoaded() || installedCommand().isEmpty())
            return;
        for (QWidget* const view : m_window->findChildren<QWidget*>()) {
            if (view->inherits("Digikam::ItemIconView"))
                start(view);
        }
    }

private:
    void start(QWidget* view)
    {
        m_session = std::make_unique<Session>(m_window, view);
        Session* const session = m_session.get();
        connect(entry("show", "Show Panel", "Alt+Shift+E"), &QAction::triggered, session->panel(), &QWidget::show);

        const auto plain = [session](const char* action) { return [=] { session->perform(action); }; };
        const auto onText = [session](const char* action) { return [=] { session->performOnText(action); }; };
        button("recognise", "Recognise", "Alt+Shift+R", "Recognise and tag the albums of the selected photos",
               plain("recognise"));
        button("confirm", "Confirm", "Alt+Shift+Y", "Agree with the event shown for this album", plain("confirm"));
        button("question", "Next Question", "Alt+Shift+Q", "Show the album whose answer would teach most",
               plain("question"));
        button("name_album", "Name Album", "", "Give this album the typed name", onText("name_album"));
        button("name_trip", "Name Trip", "", "Give this album's trip the typed name", onText("name_trip"));
        button("new_event", "New Event", "", "Add the typed kind of event, and give it to this album",
               onText("new_event"));
        button("correct", "Correct", "Alt+Shift+X", "Give this album the event typed or chosen above",
               onText("correct"));
        button("none", "No Event", "Alt+Shift+N", "This album is no occasion",
               [session] { session->perform("correct", "none"); });
        button("take_out", "Take Out", "", "The selected photos belong to no occasion and no trip", plain("take_out"));
        button("trip", "Is a Trip", "", "This album is a trip", plain("trip"));
        button("no_trip", "No Trip", "", "This album's trip is no trip", plain("no_trip"));
        button("remove", "Remove Tags", "", "Remove eventrec's tags from the selected photos", plain("remove"));
    }

    QAction* entry(const QString& id, const QString& text, const QString& shortcut)
    {
        auto* const action = new DPluginAction(m_window);
        action->setObjectName("eventrec_" + id);
        action->setText("Event: " + text);
        action->setShortcut(QKeySequence(shortcut));
        action->setActionCategory(DPluginAction::GenericTool);
        addAction(action);
        return action;
    }

    void button(const QString& id, const QString& text, const QString& shortcut, const QString& tip,
                const std::function<void()>& run)
    {
        QAction* const action = entry(id, text, shortcut);
        action->setToolTip(tip);
        connect(action, &QAction::triggered, m_session.get(), run);
        m_session->panel()->addButton(text, action);
    }

    QMainWindow* m_window = nullptr;
    std::unique_ptr<Session> m_session;
};

} // namespace eventrec

#include "plugin.moc"
