#include "harness/engine/feedback.h"

#include <algorithm>
#include <cmath>

namespace atenfuzz {
namespace {

// libFuzzer clears and scans these for every input, so there are few, and each novelty takes an
// unused pair of a counter and a value. It tells eight ranges of values apart.
__attribute__((used, retain, section("__libfuzzer_extra_counters"),
               aligned(64))) uint8_t counters[1024];
constexpr uint8_t kDistinctValues[] = {1, 2, 3, 4, 8, 16, 32, 128};

uint64_t OutcomeBits(const Expectation& expected, const Verdict& verdict) {
  // Keeping the inputs that come nearest to a bound steers the search toward it.
  const int nearness = static_cast<int>(std::clamp(verdict.worst_error, 0.0, 1.0) * 4);
  const int standing =
      (static_cast<int>(expected.acceptance) * 3) + static_cast<int>(verdict.standing);
  return (uint64_t{1} << standing) | (((uint64_t{1} << nearness) - 1) << 16);
}

}  // namespace

bool Feedback::Report(const Operator& op, const Expectation& expected, const Verdict& verdict) {
  Seen& seen = seen_[PairIndex(op, verdict.dtype)];
  const Traits traits = verdict.standing == Standing::kChecked ? expected.traits : 0;
  const uint64_t outcomes = OutcomeBits(expected, verdict);
  if ((traits & ~seen.traits) == 0 && (outcomes & ~seen.outcomes) == 0) return false;
  seen.traits |= traits;
  seen.outcomes |= outcomes;
  counters[novelties_ % std::size(counters)] =
      kDistinctValues[novelties_ / std::size(counters) % std::size(kDistinctValues)];
  ++novelties_;
  return true;
}

}  // namespace atenfuzz
