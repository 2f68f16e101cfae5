// Asks for what an edit needs, and shows what it would do while that is typed.
#pragma once

#include "ui/document/document.h"
#include "ui/editing/edit_request.h"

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

class EditDialog : public QDialog
{
public:
    EditDialog(EditRequest request, Document &document, QWidget *parent);

    void accept() override;
    void done(int result) override;

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    struct Row
    {
        EditField field;
        QWidget *input = nullptr;
    };

    void addField(const EditField &field, QFormLayout &form);
    void addChoices();
    void addPresets();
    bool hasExpression() const;
    void filterChoices();
    /// Returns whether there was a word to complete.
    bool completeWord();
    void showChoice();
    Result<> fillFrom(const Row &row, Edit &edit) const;
    /// Also disables the rows that do not apply.
    Result<Edit> readRows();
    void changed();

    void fitToContent();
    void tryValues();
    void lightReplaced(const Result<DryRun> &outcome);
    void showOutcome(Result<DryRun> outcome);

    EditRequest m_request;
    Document &m_document;
    const Ref<Overlay> m_formerOverlay = m_document.overlay();
    Ref<Overlay> m_ownOverlay;
    std::vector<Row> m_rows;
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
