// A record with all below it as one protobuf message, which is what text formats print.
#pragma once

#include "core/model/model.h"

namespace smith {

/// Says what stands in the message for a tensor.
using TensorFiller = std::function<Result<onnx::TensorProto>(const Ref<Tensor> &)>;

template <class T>
Result<> fillProto(const T &record, typename T::Proto &message, const TensorFiller &filler)
{
    message = record.proto();
    Result<> outcome;
    const auto fillChild = [&]<class Child>(const Ref<Child> &child,
                                            google::protobuf::Message *place) -> Result<> {
        auto &part = static_cast<typename Child::Proto &>(*place);
        if constexpr (std::is_same_v<Child, Tensor>) {
            TRY_ASSIGN(part, filler(child));
            return {};
        } else {
            return fillProto(*child, part, filler);
        }
    };
    record.childFields([&](int number, const auto &container) {
        forEachRecord(container, [&](const auto &child) {
            const auto *field = message.GetDescriptor()->FindFieldByNumber(number);
            const auto *reflection = message.GetReflection();
            if (outcome)
                outcome = fillChild(child, field->is_repeated()
                                               ? reflection->AddMessage(&message, field)
                                               : reflection->MutableMessage(&message, field));
        });
    });
    return outcome;
}

} // namespace smith
