// Early returns for absl::Status and absl::StatusOr, which Abseil leaves to its users.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                                        \
  do {                                                                                     \
    if (absl::Status status_or_ok = (expression); !status_or_ok.ok()) return status_or_ok; \
  } while (false)

#define ATENFUZZ_PASTE_TOKENS(a, b) a##b
#define ATENFUZZ_PASTE(a, b) ATENFUZZ_PASTE_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, expression)                                                      \
  auto ATENFUZZ_PASTE(result_, __LINE__) = (expression);                                          \
  if (!ATENFUZZ_PASTE(result_, __LINE__).ok()) return ATENFUZZ_PASTE(result_, __LINE__).status(); \
  target = *std::move(ATENFUZZ_PASTE(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace atenfuzz {

template <typename... Pieces>
absl::Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// Puts the name of a file or a key in front of an error's message.
inline absl::Status Within(absl::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Within(absl::string_view place, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(place, result.status());
}

}  // namespace atenfuzz
