// Makes a failing case as small and plain as it can be while it shows the same fault.
#pragma once

#include "harness/triage/known.h"
#include "harness/triage/sandbox.h"
#include "harness/triage/signature.h"

namespace atenfuzz {

// Checks a case, and gives each of its faults as a failure.
absl::StatusOr<std::vector<Failure>> FindFailures(Sandbox& sandbox, const Case& call);

// Runs a failure's case again in a fresh process. Gives nothing if the fault does not show.
absl::StatusOr<std::optional<Failure>> Confirm(Sandbox& sandbox, const Failure& failure);

// `failure` must have been seen in the sandbox. A new fault stays new, and a known one stays that
// known one. Gives the best so far after about `seconds`, or if the sandbox is cancelled.
Failure Shrink(Sandbox& sandbox, const Policy& policy, const Failure& failure, double seconds);

}  // namespace atenfuzz
