// Undo and redo without limit: a list of snapshots, which share all that their edits left alone.
#pragma once

#include "core/transform/framework/apply.h"

#include <unordered_set>

namespace smith {

class History
{
public:
    struct Step
    {
        Ref<Model> model; // after the edit
        Edit edit;        // as a recipe has to hold it
        std::string summary;
        ChangeSet changes;
        /// What its report is about: nodes, or else one value.
        std::vector<RecordId> shownNodes;
        Subject shownValue;
        std::string variant; // see Applied; empty once the step was saved
        /// The step's edit takes the place of the step before, and was applied to what that started
        /// from.
        bool isRevision = false;
    };

    explicit History(Ref<Model> opened);

    const Ref<Model> &current() const { return m_steps[m_position].model; }
    /// Step 0 is the model as it was opened.
    std::span<const Step> steps() const { return m_steps; }
    std::size_t position() const { return m_position; }

    /// Drops the steps that were undone. An edit that changes nothing leaves no step.
    Result<Report> apply(const Edit &edit);
    /// For an edit that was applied to the current snapshot elsewhere.
    void add(const Applied &applied);
    /// For one that was applied to `beforeLastEdit()`. Undo leads back to the current snapshot.
    void addRevision(const Applied &applied);
    const Ref<Model> &beforeLastEdit() const;
    void moveTo(std::size_t position);

    /// The snapshot that the file on disk holds.
    const Ref<Model> &saved() const { return m_saved; }
    void markSaved(Ref<Model> model);
    bool isModified() const { return current() != m_saved; }

    /// What the steps that were never saved have made of the model, such as "part-float16".
    std::string unsavedVariant() const;

    /// The nodes changed by the steps between the saved snapshot and the current one.
    std::unordered_set<RecordId> editedNodes() const;

    /// The steps whose edits lead from the saved snapshot to the current one; nothing if the
    /// current one does not descend from it, as after undoing past a save.
    std::optional<std::vector<Step>> stepsSinceSave() const;
    /// The steps that lead here from the model as it was opened.
    std::vector<Step> stepsSinceOpening() const { return stepsAfter(0); }

private:
    static Step stepOf(const Applied &applied);
    bool isRevised(std::size_t position) const;
    std::vector<Step> stepsAfter(std::size_t start) const;

    std::vector<Step> m_steps;
    std::size_t m_position = 0;
    Ref<Model> m_saved;
};

} // namespace smith
