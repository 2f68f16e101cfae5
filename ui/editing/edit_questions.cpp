#include "ui/editing/edit_questions.h"

#include "core/base/text.h"
#include "core/transform/basic/nodes.pb.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

void answerEditQuestionsIn(QWidget *page, Document &document)
{
    QObject::connect(&document.edits(), &EditQueue::refused, page, [page](const Error &error) {
        tell(page, "The model was not changed", asSentence(error.message));
    });
    document.edits().askAboutErrors = [page, &document](const DryRun &run) {
        using enum EditQueue::Decision;
        const auto deciding = [&](EditQueue::Decision decision) {
            return [&document, run, decision] { document.edits().decide(run, decision); };
        };
        std::vector<Answer> answers{{"Cancel", deciding(Drop)}, {"&Apply Anyway", deciding(Keep)}};
        if (run.applied.alternative)
            answers.push_back({toQt(run.applied.alternative->title), deciding(TakeAlternative)});
        askEither(page, toQt("This would add " + counted(run.addedErrors.size(), "error")),
                  listedProblems(run.addedErrors), answers);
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
