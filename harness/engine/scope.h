// What is to be fuzzed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/ops/fuzz_input.h"

namespace atenfuzz {

struct Scope {
  std::vector<const Operator*> ops;  // In the order of Operators(). Each takes one of `dtypes`.
  DTypeSet dtypes = kAllDTypes;
  std::vector<std::string> devices = {"cpu"};
  int64_t max_elements = kMaxDrawnElements;
  bool guided = true;          // Whether inputs are made from those that were kept.
  std::string cpu_capability;  // Recorded in each case.
};

}  // namespace atenfuzz
