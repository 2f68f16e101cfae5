#include "ui/editing/edit_questions.h"

#include "core/base/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

void answerEditQuestionsIn(QWidget *page, Document &document)
{
    QObject::connect(&document.edits(), &EditQueue::refused, page, [page](const Error &error) {
        tell(page, "The model was not changed", asSentence(error.message));
    });
    document.edits().confirmErrors = [page, &document](const DryRun &run) {
        QStringList answers{"Cancel", "&Apply Anyway"};
        if (run.edit.has_remove_nodes() && !run.edit.remove_nodes().bypass())
            answers.append("&Bypass Instead");
        const int answer =
            askEither(page, toQt("This would add " + counted(run.addedErrors.size(), "error")),
                      listedProblems(run.addedErrors), answers);
        if (answer == 2) {
            Edit bypass = run.edit;
            bypass.mutable_remove_nodes()->set_bypass(true);
            std::ignore = document.submit({bypass, Submission::Origin::Command});
        }
        return answer == 1;
    };
}

QString listedProblems(const Problems &problems)
{
    constexpr std::size_t mostShown = 4;
    std::string list =
        joined(problems | std::views::take(mostShown), "\n",
               [](const Problem &problem) { return elided(describeProblem(problem), 300); });
    if (problems.size() > mostShown)
        list += formatted("\nand {} more", grouped(problems.size() - mostShown));
    return toQt(list);
}

} // namespace smith
