// The files that replay and minimize take: cases, known findings and fuzzer inputs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/triage/known.h"

namespace atenfuzz {

struct CaseFile {
  std::vector<Case> calls;  // One for each device.
  std::optional<KnownFinding> known;
};

class CaseFiles {
 public:
  explicit CaseFiles(std::vector<std::string> devices) : devices_(std::move(devices)) {}

  // Leaves out what a folder holds beside cases: reproducers, reports and text.
  static absl::StatusOr<std::vector<Path>> Under(const Path& path);

  // Without --device, a case runs on its own device, and a fuzzer input on all that are present.
  absl::StatusOr<CaseFile> Read(const Path& path) const;

 private:
  std::vector<std::string> devices_;
};

}  // namespace atenfuzz
