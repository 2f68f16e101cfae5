// Exports or copies the graph, the view or the selection as a picture.
#pragma once

#include "ui/canvas/graph_view.h"
#include "ui/pictures/picture.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QSettings;

namespace smith {

class ReadingLabel;

class PictureDialog : public QDialog
{
public:
    /// The view must have a scene.
    PictureDialog(GraphView &view, QSettings &settings, QWidget *parent);

private:
    struct Subject
    {
        Ref<Scene> scene;
        Marks marks;
        QRectF area;
    };

    PictureStyle style() const;
    void chooseSubject();
    void check();
    void showPreview();
    void save();
    void saveTo(const Path &path);
    void copy();
    void render(const std::function<Result<>(const std::string &bytes)> &store,
                const std::function<void(const std::string &bytes)> &done);

    GraphView &m_view;
    QSettings &m_settings;
    QComboBox *m_part;
    QComboBox *m_format;
    QComboBox *m_theme;
    QComboBox *m_groups;
    QComboBox *m_direction;
    std::array<QCheckBox *, 4> m_details{};
    QDoubleSpinBox *m_scale;
    QCheckBox *m_transparent;
    ReadingLabel *m_note;
    QLabel *m_preview;
    QPushButton *m_copy;
    QPushButton *m_save;
    std::optional<Result<Subject>> m_subject; // nothing while it is being laid out
    Job m_job{this};
};

} // namespace smith
