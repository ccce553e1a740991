// A run: fuzzes until the time is up or SIGINT or SIGTERM comes, and leaves a report.
#pragma once

#include "harness/campaign/options.h"

namespace atenfuzz {

// The summary includes earlier runs in the same folder. This process must not have run LibTorch.
absl::StatusOr<Summary> RunCampaign(const RunOptions& options);

}  // namespace atenfuzz
