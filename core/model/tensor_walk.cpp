#include "core/model/tensor_walk.h"

namespace smith {
namespace {

template <class T>
void visitTensors(const T &record, const std::function<void(const Tensor &)> &visit)
{
    if constexpr (std::is_same_v<T, Tensor>)
        visit(record);
    record.childFields([&](int, const auto &container) {
        forEachRecord(container, [&](const auto &child) { visitTensors(*child, visit); });
    });
}

template <class T>
Ref<T> mapped(const Ref<T> &record, const std::function<Ref<Tensor>(const Ref<Tensor> &)> &map)
{
    if constexpr (std::is_same_v<T, Tensor>) {
        return map(record);
    } else {
        auto copy = std::make_shared<T>(*record);
        bool changed = false;
        copy->childFields([&]<class Container>(int, Container &container) {
            const auto mapChild = [&](const auto &child) {
                auto result = mapped(child, map);
                changed = changed || result != child;
                return result;
            };
            if constexpr (std::ranges::range<Container>) {
                std::vector<typename Container::value_type> children;
                for (const auto &child : container)
                    children.push_back(mapChild(child));
                container = Container(std::move(children));
            } else if (container) {
                container = mapChild(container);
            }
        });
        return changed ? copy : record;
    }
}

} // namespace

void forEachTensor(const Model &model, const std::function<void(const Tensor &)> &visit)
{
    visitTensors(model, visit);
}

Ref<Model> mapTensors(const Ref<Model> &model,
                      const std::function<Ref<Tensor>(const Ref<Tensor> &)> &map)
{
    return mapped(model, map);
}

} // namespace smith
