// A run's report.html and junit.xml.
#pragma once

#include <string>

#include "harness/report/summary.h"

namespace atenfuzz {

// The reproducers come from the findings' files in `folder`.
absl::Status WriteReports(const Path& folder, const Summary& summary);

// A section that says which LibTorch ran, and on what.
std::string MachineHtml(const std::string& torch_version, const Machine& machine);

}  // namespace atenfuzz
