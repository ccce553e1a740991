// The functions of a shared library that is loaded, from its symbol table.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "harness/case/files.h"

namespace atenfuzz {

struct Function {
  uint8_t* code;            // Where it runs.
  const uint8_t* original;  // The same bytes in the file, which stays mapped.
  size_t size;
};

// Those whose mangled names contain `part`, by address. Fails if there is none, as in a stripped
// library.
absl::StatusOr<std::vector<Function>> FindFunctions(const Path& library, absl::string_view part);

}  // namespace atenfuzz
