// Operators that Python composes from others, and that the dispatcher therefore lacks.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "harness/torch/binder.h"

namespace atenfuzz {

std::optional<Overload> FindAdapter(absl::string_view op);

}  // namespace atenfuzz
