// The bar above the views, with a field for each of the model's open sizes.
#pragma once

#include "ui/document/document.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace smith {

class SizesBar : public QFrame
{
public:
    explicit SizesBar(Document &document);

private:
    void refresh();
    void addFields(const SizeView &view);
    void takeTyped(QLineEdit &field, const std::string &key);
    void fixInModel();

    Document &m_document;
    QHBoxLayout *m_fieldRow;
    std::vector<std::pair<std::string, QLineEdit *>> m_fields; // by the size's key
    QLabel *m_summary;
    QPushButton *m_showNumbers;
    QPushButton *m_fix;
    QToolButton *m_clear;
};

} // namespace smith
