// What every JSON file of the project shares: limits, encodings, version and layout.
#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "harness/case/files.h"
#include "harness/case/status_macros.h"

namespace atenfuzz {

using Json = nlohmann::ordered_json;

inline constexpr int kFormatVersion = 1;
inline constexpr int kMaxJsonDepth = 32;

// Takes UTF-8, and UTF-16 with a byte order mark. A repeated key is an error.
absl::StatusOr<Json> ParseJson(absl::string_view text);
absl::StatusOr<Json> ReadJsonFile(const Path& path);

// Indented, with whatever fits on one line kept on one line.
std::string FormatJson(const Json& json);

// Requires an object whose "format" this release can read.
absl::Status CheckFormat(const Json& json);
// Requires an object that has no other keys.
absl::Status CheckKeys(const Json& json, std::initializer_list<absl::string_view> keys);

// A value, cut short, for an error message.
std::string Excerpt(const Json& json);

// JSON has no infinities or NaN; they are written "inf", "-inf", "nan" and "-nan".
Json FloatToJson(double x);
absl::StatusOr<double> FloatFromJson(const Json& json);

// Reads a struct that has a from_json.
template <typename T>
absl::StatusOr<T> FromJson(const Json& json) {
  try {
    return json.get<T>();
  } catch (const std::exception& error) {
    return Invalid(error.what());
  }
}

}  // namespace atenfuzz
