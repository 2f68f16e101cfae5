// Makes records of a protobuf message that is in no file.
#pragma once

#include "core/model/model.h"

namespace smith {

/// The records have no ids yet, and hold their tensors in memory.
template <class T>
Ref<T> recordOf(typename T::Proto message)
{
    auto record = std::make_shared<T>();
    record->childFields([&]<class Container>(int number, Container &container) {
        const auto *field = message.GetDescriptor()->FindFieldByNumber(number);
        const auto *reflection = message.GetReflection();
        const auto convert = []<class Child>(const Ref<Child> & /*kind*/,
                                             const google::protobuf::Message &part) {
            return recordOf<Child>(static_cast<const typename Child::Proto &>(part));
        };
        if constexpr (std::ranges::range<Container>) {
            using Item = std::ranges::range_value_t<Container>;
            std::vector<Item> items;
            for (int index = 0; index < reflection->FieldSize(message, field); ++index)
                items.push_back(
                    convert(Item(), reflection->GetRepeatedMessage(message, field, index)));
            container = Container(std::move(items));
        } else if (reflection->HasField(message, field)) {
            container = convert(container, reflection->GetMessage(message, field));
        }
        reflection->ClearField(&message, field);
    });
    record->mutableProto() = std::move(message);
    return record;
}

} // namespace smith
