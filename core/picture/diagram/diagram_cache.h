// The latest diagram of a document's main graph, which the canvas and the tree both show.
#pragma once

#include "core/picture/diagram/diagram.h"

#include <mutex>

namespace smith {

class DiagramCache
{
public:
    /// Safe on any thread. A second caller waits for the first, instead of doing the same work.
    Ref<Diagram> diagramOf(const Ref<Model> &model, const GraphPath &path)
    {
        if (!path.isMain())
            return std::make_shared<const Diagram>(buildDiagram(model, path));
        const std::scoped_lock lock(m_mutex);
        if (!m_main || m_main->model != model)
            m_main = std::make_shared<const Diagram>(buildDiagram(model, path));
        return m_main;
    }

private:
    std::mutex m_mutex;
    Ref<Diagram> m_main;
};

} // namespace smith
