// Tells libFuzzer which inputs to keep. A stock LibTorch has no instrumentation, so the features
// are the oracle's: which traits, outcomes and sizes of error each operator and dtype has shown.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/ops/operator.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

class Feedback {
 public:
  // Returns whether the case showed something new, and if so makes libFuzzer see new coverage.
  bool Report(const Operator& op, const Expectation& expected, const Verdict& verdict);

 private:
  struct Seen {
    Traits traits = 0;
    uint64_t outcomes = 0;
  };

  std::vector<Seen> seen_ = std::vector<Seen>(PairCount());
  uint64_t novelties_ = 0;
};

}  // namespace atenfuzz
