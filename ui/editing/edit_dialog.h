// Asks for what an edit needs, and shows what it would do while that is typed.
#pragma once

#include "ui/document/document.h"

#include <QDialog>
#include <QTimer>

#include <map>

class QFormLayout;
class QLabel;
class QLineEdit;
class QListView;
class QScrollArea;
class QSortFilterProxyModel;

namespace smith {

class ReadingLabel;

/// The fields' names and texts, in their order. For a field of options, the position of the chosen.
using EditValues = std::vector<std::pair<std::string, std::string>>;

struct EditField
{
    QString name;
    QString text;
    QString placeholder;
    QString description;
    QStringList options;     // to pick from, in place of typing
    QStringList suggestions; // to pick from or to type over
    bool isCode = false;     // of many lines
    /// While this is false, the field is disabled and counts as empty.
    std::function<bool(const EditValues &)> applies;
};

/// A button that fills in some fields, by their names.
struct EditPreset
{
    QString title;
    std::map<QString, QString> texts;
};

struct EditRequest
{
    QString title;
    QString explanation;
    std::vector<EditField> fields;
    /// Listed under the last of the fields, which filters them. Choosing one may bring more fields.
    QStringList choices;
    std::function<QString(int choice)> trailerOf;
    std::function<QString(const std::string &choice)> describe;
    std::function<std::vector<EditField>(const std::string &choice)> fieldsFor;
    std::function<Result<Edit>(const EditValues &)> make;
    /// If set, the nodes that the edit would replace are lit on the canvas, with this tag.
    std::string tagOfReplaced;
    std::vector<EditPreset> presets;
    /// A further button, which ends the dialog with `otherResult`.
    QString otherAnswer;
    Sources sources; // see Submission
};

/// For `make`, while something is yet to be typed.
inline Failure unfinished(std::string_view hint)
{
    return fail(ErrorCode::Usage, "{}", hint);
}

class EditDialog : public QDialog
{
public:
    static constexpr int otherResult = 2;

    EditDialog(EditRequest request, Document &document, QWidget *parent);

    ~EditDialog() override;

    void accept() override;

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void addField(const EditField &field, QFormLayout &form);
    void addChoices();
    void addPresets();
    void filterChoices();
    void showChoice();
    EditValues values() const;
    void changed();
    void enableFields();
    void fitToContent();
    void tryValues();
    void lightReplaced(const Result<DryRun> &outcome);
    void showOutcome(Result<DryRun> outcome);

    EditRequest m_request;
    Document &m_document;
    const Ref<Overlay> m_formerOverlay = m_document.overlay();
    Ref<Overlay> m_ownOverlay;
    std::vector<QWidget *> m_inputs;
    QLineEdit *m_filter = nullptr;
    QListView *m_list = nullptr;
    QSortFilterProxyModel *m_matches = nullptr;
    QFormLayout *m_form;
    QScrollArea *m_fields;
    QFormLayout *m_choiceForm = nullptr;
    QLabel *m_description = nullptr;
    std::string m_choice;
    ReadingLabel *m_outcome;
    QPushButton *m_apply;
    std::optional<DryRun> m_preview;
    bool m_isUnproven = false; // and so Apply forces it
    bool m_isForced = false;
    Verify m_verify = Verify::ByRunning;
    bool m_appliesWhenReady = false;
    QTimer m_pause;
    Job m_job{this};
};

} // namespace smith
