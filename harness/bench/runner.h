// Judges benchmarks, and times them with Google Benchmark.
#pragma once

#include <string>
#include <vector>

#include "harness/bench/plan.h"
#include "harness/case/backend.h"
#include "harness/triage/known.h"

namespace atenfuzz {

struct Timed {
  std::string json;      // Google Benchmark's.
  bool printed = false;  // Its flags asked for output of its own.
  bool found_new_fault = false;
};

// `flags` are Google Benchmark's. A dtype that a device may refuse, and does, is left out. That
// library's state is global, so a process may call this once.
absl::StatusOr<Timed> RunBenchmarks(const std::vector<Benchmark>& plan, Backend& backend,
                                    const Policy& policy, std::vector<std::string> flags,
                                    const std::string& torch_version);

}  // namespace atenfuzz
