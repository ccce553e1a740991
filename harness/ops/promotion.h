// PyTorch's rules for the dtype of a result, and its casts of operands.
#pragma once

#include <initializer_list>

#include "harness/case/case.h"

namespace atenfuzz {

// Of tensors and numbers. Tensors with dimensions outrank 0-d tensors, which outrank numbers; a
// lower rank counts only when its category is higher.
DType ResultType(const Case& call, std::initializer_list<const Value*> operands);

// Whether a result may be written to a tensor of another dtype.
inline bool CanCast(DType from, DType to) { return CategoryOf(from) <= CategoryOf(to); }

// The values of a view after a cast to a floating-point or complex dtype.
Buffer<double> CastFloats(const Case& call, const View& view, int storage, DType to);

}  // namespace atenfuzz
