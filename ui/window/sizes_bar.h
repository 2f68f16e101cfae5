// The bar above the views, with a field for each of the model's open sizes.
#pragma once

#include "ui/document/document.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;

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
    QPushButton *m_toggle;
    QPushButton *m_fix;
};

} // namespace smith
