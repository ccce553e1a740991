// From a failure to what a user reads and runs.
#pragma once

#include "harness/report/summary.h"
#include "harness/triage/known.h"
#include "harness/triage/signature.h"

namespace atenfuzz {

// `known` may be null.
Finding DescribeFailure(const Failure& failure, const Expectation& expected,
                        const KnownFinding* known);

// Writes case.json, repro.py and repro.cc in `parent`/ID.
absl::StatusOr<Finding> WriteFinding(const Path& parent, const Failure& failure,
                                     const KnownFinding* known, double timeout);

}  // namespace atenfuzz
