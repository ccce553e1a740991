// Between a case's storages and views and LibTorch's.
#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

#include "harness/case/case.h"

namespace atenfuzz {

c10::ScalarType ToScalarType(DType dtype);
std::optional<DType> ToDType(c10::ScalarType type);

// Resizable, filled, and ended with the guard bytes.
c10::Storage MakeStorage(const Storage& storage, c10::Device device);

at::Tensor MakeTensor(c10::Storage storage, const View& view);

// The storage itself if it is in host memory, and otherwise a copy.
c10::Storage OnHost(const c10::Storage& storage);

// Leaves the default dtype for one that is not a DType.
View ViewOf(const at::Tensor& tensor);

}  // namespace atenfuzz
