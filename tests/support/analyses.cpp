#include "tests/support/analyses.h"

#include "core/analysis/checks.h"
#include "core/analysis/inference/answer.h"
#include "core/base/text.h"
#include "proto/worker.pb.h"

#include <fstream>
#include <unistd.h>

namespace smith::test {

Assessment assessmentOf(const Ref<Model> &model)
{
    const Ref<Analysis> analysis = must(analyze(model));
    return assess(analysis, *analysis);
}

Assessment assessmentWithoutWorker(const Ref<Model> &model)
{
    const auto analysis = std::make_shared<Analysis>();
    analysis->model = model;
    const GraphIndex index(*model);
    const std::string request = workerRequest(*model, checkWiring(index, analysis->problems));
    for (const auto check : {checkHeader, checkNodes, checkTensors})
        check(index, analysis->problems);

    google::protobuf::io::ArrayInputStream input(request.data(), static_cast<int>(request.size()));
    google::protobuf::Arena arena;
    std::atomic<RecordId> currentNode;
    const auto reply = answerRequest(input, arena, currentNode);
    analysis->takeReply(must(reply));
    return assess(analysis, *analysis);
}

Assessment assessmentOf(const Ref<Model> &model, const Edit &edit)
{
    return assess(must(analyze(edited(model, edit))), *must(analyze(model)));
}

OperationCount operationsOf(const Ref<Model> &model, const InputSizes &sizes)
{
    return countOperations(*must(inferTypes(withInputSizes(model, sizes), {})));
}

std::string problemLines(const Problems &problems)
{
    return joined(problems, "\n", [](const Problem &problem) {
        return (problem.severity == Severity::Error ? "error " : "warning ") +
               describeProblem(problem);
    });
}

std::string inferredType(const Assessment &assessment, const std::string &value)
{
    const Ref<Model> &model = assessment.analysis->model;
    const NodePath path = nodeNamed(model, "out:" + value);
    const auto [inferred, provenance] = assessment.analysis->value(
        must(slotOf(*model, {Definition::Kind::Node, path.graph, path.position}, value)));
    return inferred == nullptr ? "?" : inferred->text + (provenance != 0 ? " unverified" : "");
}

std::vector<int> childProcesses()
{
    std::vector<int> children;
    for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
        int id = 0;
        int parent = 0;
        std::string name;
        char state = 0;
        if (std::ifstream(entry.path() / "stat") >> id >> name >> state >> parent &&
            parent == ::getpid())
            children.push_back(id);
    }
    return children;
}

} // namespace smith::test
