// How a family's operators are called in a benchmark.
#pragma once

#include <optional>
#include <vector>

#include "harness/case/case.h"
#include "refs/fft.h"

namespace atenfuzz {

// A call on a matrix of some size.
struct Workload {
  struct Transform {
    refs::FftForm form;
    refs::Direction direction;
    Dims lengths;
  };

  Dims shape;  // Of each operand.
  int operands = 1;
  std::vector<Keyword> kwargs;
  double flops = 0;  // Where it is the custom to count them.
  std::optional<Transform> transform;
};

}  // namespace atenfuzz
