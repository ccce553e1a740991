// A hash that is the same in every process and release, for names that are stored.
#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"
#include "harness/case/files.h"

namespace atenfuzz {

uint64_t StableHash(absl::string_view bytes);

// Of any size.
absl::StatusOr<uint64_t> HashFile(const Path& path);

}  // namespace atenfuzz
