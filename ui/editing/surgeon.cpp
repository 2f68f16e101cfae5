#include "ui/editing/surgeon.h"

#include "core/base/text.h"
#include "core/edit/verdict.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QWidget>

namespace smith {

std::function<Result<Trial>(const Progress &)> tryOut(const Document &document, const Edit &edit)
{
    return [analyses = document.analyses(), basis = document.model(),
            edit](const Progress &progress) -> Result<Trial> {
        TRY_ASSIGN(const Applied applied, apply(basis, edit, progress, analyses->analyzer()));
        if (applied.model == basis)
            return Trial{edit, basis, applied};
        TRY_ASSIGN(const Verdict verdict, judgeEdit(analyses->opened(), basis, applied.model,
                                                    analyses->analyzer(), progress));
        return Trial{edit, basis, applied, verdict.addedErrors, verdict.addedDoubts};
    };
}

void commitTrial(Document &document, const Trial &trial)
{
    document.add(trial.edit, trial.applied);
    if (trial.applied.model != trial.basis)
        document.selectChangesOf(document.history().steps()[document.history().position()]);
}

QString listedProblems(const Problems &problems)
{
    constexpr std::size_t mostShown = 4;
    std::string list =
        joined(problems | std::views::take(mostShown), "\n",
               [](const Problem &problem) { return elided(describeProblem(problem), 300); });
    if (problems.size() > mostShown)
        list += std::format("\nand {} more", grouped(problems.size() - mostShown));
    return toQt(list);
}

Surgeon::Surgeon(Document &document, QWidget *page)
    : QObject(page), m_document(document), m_page(page)
{}

void Surgeon::run(const Edit &edit)
{
    if (m_job.isRunning())
        return;
    m_job.start(tryOut(m_document, edit), [this, edit](const Result<Trial> &trial) {
        if (!trial) {
            if (trial.error().code != ErrorCode::Cancelled)
                tell(m_page, "The model was not changed", asSentence(trial.error().message));
            return;
        }
        QStringList answers{"Cancel", "&Apply Anyway"};
        if (edit.has_remove_nodes() && !edit.remove_nodes().bypass())
            answers.append("&Bypass Instead");
        const int answer =
            trial->basis == m_document.model() && !trial->errors.empty()
                ? askEither(m_page,
                            toQt("This would add " + counted(trial->errors.size(), "error")),
                            listedProblems(trial->errors), answers)
                : 1;
        if (answer == 0)
            return;
        if (answer == 2) {
            Edit bypass = edit;
            bypass.mutable_remove_nodes()->set_bypass(true);
            return run(bypass);
        }
        if (trial->basis == m_document.model())
            commitTrial(m_document, *trial);
        else
            run(edit); // another edit came first
    });
}

} // namespace smith
