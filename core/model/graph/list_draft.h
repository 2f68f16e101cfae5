// Changes to one of a graph's lists, collected so that positions stay put and the list is built
// once.
#pragma once

#include "core/model/shared_list.h"

#include <absl/container/btree_map.h>

namespace smith {

template <class T>
class ListDraft
{
public:
    explicit ListDraft(SharedList<T> base = {}) : m_base(std::move(base)) {}

    const SharedList<T> &base() const { return m_base; }
    bool isChanged() const { return !m_replaced.empty() || !m_appended.empty(); }

    /// Null where the record was erased.
    const Ref<T> &operator[](std::size_t position) const
    {
        if (position >= m_base.size())
            return m_appended[position - m_base.size()];
        const auto found = m_replaced.find(position);
        return found != m_replaced.end() ? found->second : m_base[position];
    }

    /// Calls `visit(position, record)` for those that are not erased.
    void forEach(const auto &visit) const
    {
        std::uint32_t position = 0;
        const auto offer = [&](const Ref<T> &record) {
            if (record)
                visit(position, record);
            ++position;
        };
        for (const Ref<T> &record : m_base)
            offer(m_replaced.contains(position) ? m_replaced.at(position) : record);
        std::ranges::for_each(m_appended, offer);
    }

    void replace(std::size_t position, Ref<T> record)
    {
        if (position < m_base.size())
            m_replaced[position] = std::move(record);
        else
            m_appended[position - m_base.size()] = std::move(record);
    }
    void erase(std::size_t position) { replace(position, nullptr); }

    /// Returns its position.
    std::uint32_t append(Ref<T> record)
    {
        m_appended.push_back(std::move(record));
        return static_cast<std::uint32_t>(m_base.size() + m_appended.size() - 1);
    }

    SharedList<T> result() const
    {
        std::vector<typename SharedList<T>::Splice> splices;
        for (const auto &[position, record] : m_replaced)
            splices.push_back({position, true, record});
        for (const Ref<T> &record : m_appended) {
            if (record)
                splices.push_back({m_base.size(), false, record});
        }
        SharedList<T> list = m_base;
        list.apply(splices);
        return list;
    }

private:
    SharedList<T> m_base;
    absl::btree_map<std::size_t, Ref<T>> m_replaced;
    std::vector<Ref<T>> m_appended;
};

} // namespace smith
