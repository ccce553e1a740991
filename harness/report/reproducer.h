// Short programs that need only PyTorch, and exit non-zero exactly while a fault is there.
#pragma once

#include <string>

#include "harness/oracle/expectation.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

struct Reproduction {
  const Case& call;
  const Expectation& expected;
  const Fault& fault;
  std::string title;
  double timeout;
};

std::string PythonReproducer(const Reproduction& reproduction);
absl::StatusOr<std::string> CppReproducer(const Reproduction& reproduction);

}  // namespace atenfuzz
