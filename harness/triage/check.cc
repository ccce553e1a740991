#include "harness/triage/check.h"

#include "harness/oracle/judge.h"

namespace atenfuzz {

absl::StatusOr<Verdict> Check(Backend& backend, const Case& call, const Expectation& expected,
                              CallSteps& steps) {
  const uint64_t before = steps.load(std::memory_order_relaxed);
  steps.store(before + 1, std::memory_order_relaxed);
  const absl::StatusOr<Outcome> outcome = backend.Run(call);
  steps.store(before + 2, std::memory_order_relaxed);
  if (outcome.ok()) return Judge(call, expected, *outcome);
  // Python refuses a call that fits no signature.
  if (absl::IsInvalidArgument(outcome.status()) && expected.acceptance == Acceptance::kMustRefuse) {
    return Verdict{.standing = Standing::kRefused, .dtype = expected.working_dtype};
  }
  return outcome.status();
}

}  // namespace atenfuzz
