// The case format, as docs/formats.md describes it.
#pragma once

#include "absl/status/statusor.h"
#include "harness/case/case.h"
#include "harness/case/json.h"

namespace atenfuzz {

// An error names the key at fault. A case that is read is within the limits in dims.h.
absl::StatusOr<Case> CaseFromJson(const Json& json);

Json CaseToJson(const Case& call);

}  // namespace atenfuzz
