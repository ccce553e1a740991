// Coverage of a library that was built without any: a breakpoint on each basic block, which removes
// itself when it is first reached. After that the block runs at full speed.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "harness/case/files.h"

namespace atenfuzz {

// The mangled form of at::native, where LibTorch's kernels are.
inline constexpr char kKernelNamespace[] = "2at6native";

// Watches the functions whose mangled names contain `part`, for the rest of this process. Fails,
// and changes nothing, if the library is stripped, code cannot be written, or SIGTRAP is in use.
absl::Status WatchBlocks(const Path& library, absl::string_view part);

// It only grows.
uint64_t BlocksReached();

}  // namespace atenfuzz
