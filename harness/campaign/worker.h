// A worker: a libFuzzer process that counts, and hands on what fails, but never stops for it.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "harness/campaign/run_folder.h"
#include "harness/campaign/sampler.h"
#include "harness/triage/process.h"

namespace atenfuzz {

// Keeps workers away, for a while, from calls like those that have killed one.
struct Hazard {
  std::atomic<double> until = 0;            // By Now().
  std::atomic<Traits> traits = ~Traits{0};  // What all those calls had in common.
  double pause = 0;
};

// In shared memory, so that it outlasts the worker.
struct WorkerState {
  CallSteps steps = 0;
  std::array<uint8_t, kInputBytes> input = {};  // The one that is running.
  size_t device = 0;                            // An index into the scope's.
  std::array<char, 1024> error = {};            // Why the run cannot go on.
};

struct Workplace {
  const RunOptions& options;
  const RunFolder& folder;
  Sampler& sampler;
  WorkerState& state;
  Counts* counts;         // By PairIndex.
  const Hazard* hazards;  // By PairIndex.
  int64_t max_elements;
  uint32_t seed;
};

[[noreturn]] void Work(const Workplace& place);

}  // namespace atenfuzz
