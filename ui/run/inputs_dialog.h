// Asks where each input of a run comes from, for the open sizes, and for the tolerance.
#pragma once

#include "core/runtime/inputs/run_settings.h"
#include "ui/document/document.h"

#include <QDialog>
#include <QLineEdit>
#include <QPointer>
#include <QTimer>

class QComboBox;
class QFormLayout;

namespace smith {

class Pager;
class PictureChart;
class ReadingLabel;

class InputsDialog : public QDialog
{
public:
    /// A result of `exec`, besides the usual two.
    static constexpr int runResult = 2;

    /// `action` is the text of the button that ends it with `runResult`.
    InputsDialog(const Document &document, RunSettings settings, const QString &action,
                 QWidget *parent);

    const RunSettings &settings() const { return m_settings; }
    void done(int result) override;

private:
    enum Source : std::uint8_t { Random, File, Typed };
    struct InputRow
    {
        Source source = Random;
        QString text;
    };
    struct SizeRow
    {
        std::string name;
        std::int64_t likely = 1;
        QString text;
        QPointer<QLineEdit> field; // while it is on the page
    };

    /// Only one page of the inputs and their sizes has widgets.
    void showPage();
    void addInputRow(std::size_t index);
    void addPictureFields(QFormLayout &form);
    void takeFolder();
    void takeFilesIn(const Path &folder);
    /// A picture or a file may settle sizes that were left empty.
    void showUsedSizes(const InputSizes &sizes);
    Result<RunSettings> readFields() const;
    /// Makes the inputs, to show what they would be.
    void check();

    std::vector<WantedInput> m_inputs;
    Path m_folder;
    RunSettings m_settings;
    std::vector<InputRow> m_rows;
    std::vector<SizeRow> m_sizes;
    Pager *m_pager;
    QFormLayout *m_form;
    QLineEdit *m_mean = nullptr;
    QLineEdit *m_deviation = nullptr;
    QLineEdit *m_labels = nullptr;
    PictureChart *m_preview = nullptr;
    QLineEdit *m_seed = nullptr;
    QLineEdit *m_absolute = nullptr;
    QLineEdit *m_relative = nullptr;
    ReadingLabel *m_reading;
    std::optional<int> m_pendingResult; // until the check is done
    QTimer m_pause;
    Job m_job{this};
};

} // namespace smith
