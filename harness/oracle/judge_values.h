// The part of judging that compares numbers.
#pragma once

#include <cstddef>

#include "harness/oracle/expectation.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

// `result` has the expected dtype and shape. The faults that are added have only their rows'
// traits.
void JudgeValues(const Expectation& expected, const std::byte* storage, const View& result,
                 Verdict& verdict);

}  // namespace atenfuzz
