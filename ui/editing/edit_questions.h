// What the user is told and asked about an edit that was submitted.
#pragma once

#include "ui/document/document.h"

#include <QWidget>

namespace smith {

/// Has the document's queue tell of refusals, and ask before an edit adds errors.
void answerEditQuestionsIn(QWidget *page, Document &document);

/// The first few, one to a line.
QString listedProblems(const Problems &problems);

} // namespace smith
