// Holds an outcome against an expectation. Judging is cheap; explaining is in explain.h.
#pragma once

#include "harness/case/backend.h"
#include "harness/oracle/expectation.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

Verdict Judge(const Case& call, const Expectation& expected, const Outcome& outcome);

// For a call that never came back. `kind` is kCrash or kHang.
Verdict JudgeDeath(const Expectation& expected, Kind kind, std::string detail);

}  // namespace atenfuzz
