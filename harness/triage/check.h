// Runs one case in this process, and judges it.
#pragma once

#include "harness/case/backend.h"
#include "harness/oracle/expectation.h"
#include "harness/oracle/verdict.h"
#include "harness/triage/process.h"

namespace atenfuzz {

// Fails as Backend::Run does.
absl::StatusOr<Verdict> Check(Backend& backend, const Case& call, const Expectation& expected,
                              CallSteps& steps);

}  // namespace atenfuzz
