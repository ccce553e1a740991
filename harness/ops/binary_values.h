// The values that elementwise operators of two operands must give.
#pragma once

#include "harness/oracle/expectation.h"

namespace atenfuzz {

// A valid call. The operands are tensors or numbers.
struct BinaryCall {
  const Case& call;
  const Value& input;
  const Value& other;
  const Value& alpha;
  DType dtype;        // The operands' common one.
  const Dims& shape;  // What they broadcast to.
  bool is_cast;       // The destination has another dtype, which a kernel may round to directly.
};

// input + alpha * other.
ExpectedValues ScaledSum(const BinaryCall& binary);

ExpectedValues Maxima(const BinaryCall& binary);
ExpectedValues Minima(const BinaryCall& binary);

}  // namespace atenfuzz
