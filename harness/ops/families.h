// Each family's table of operators.
#pragma once

#include <vector>

#include "harness/case/status_macros.h"
#include "harness/ops/operator.h"

namespace atenfuzz {

void AddUnaryOperators(std::vector<Operator>& operators);
void AddBinaryOperators(std::vector<Operator>& operators);
void AddReductionOperators(std::vector<Operator>& operators);
void AddNormalizationOperators(std::vector<Operator>& operators);
void AddFftOperators(std::vector<Operator>& operators);
void AddShiftOperators(std::vector<Operator>& operators);

inline absl::Status ResultTooLarge() {
  return Invalid("the result is too large: the limit is ", kMaxElements, " elements");
}

}  // namespace atenfuzz
