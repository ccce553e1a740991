// The flags of all commands. On the command line their names have dashes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "absl/flags/flag.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

ABSL_DECLARE_FLAG(std::string, ops);
ABSL_DECLARE_FLAG(std::vector<std::string>, dtypes);
ABSL_DECLARE_FLAG(std::vector<std::string>, device);
ABSL_DECLARE_FLAG(int64_t, max_elements);
ABSL_DECLARE_FLAG(absl::Duration, time);
ABSL_DECLARE_FLAG(absl::Duration, timeout);
ABSL_DECLARE_FLAG(int, jobs);
ABSL_DECLARE_FLAG(std::string, seed);
ABSL_DECLARE_FLAG(std::string, out);
ABSL_DECLARE_FLAG(std::vector<std::string>, known);
ABSL_DECLARE_FLAG(bool, no_known);
ABSL_DECLARE_FLAG(bool, strict);
ABSL_DECLARE_FLAG(std::string, junit);
ABSL_DECLARE_FLAG(bool, json);

namespace atenfuzz {

using Words = std::vector<std::string>;

// Sets the flags among `words`, which must be among `allowed`, and returns the other words.
// Abseil's own parser would take every command's flags, and exit with the status of a finding.
absl::StatusOr<Words> ParseFlags(std::span<const std::string> words, const Words& allowed);

std::string FlagsHelp(const Words& names);

}  // namespace atenfuzz
