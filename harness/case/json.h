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

// Gives a struct its to_json and from_json. The library's own macro does not serve ordered_json.
// A key that is missing leaves its member's default, so later releases may add members.
#define JSON_READ_MEMBER(member) \
  if (json.contains(#member)) json.at(#member).get_to(value.member);
#define JSON_WRITE_MEMBER(member) json[#member] = value.member;
#define JSON_MEMBERS(Type, ...)                                               \
  [[maybe_unused]] friend void to_json(Json& json, const Type& value) {       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(JSON_WRITE_MEMBER, __VA_ARGS__)) \
  }                                                                           \
  [[maybe_unused]] friend void from_json(const Json& json, Type& value) {     \
    (void)json.get_ref<const Json::object_t&>();                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(JSON_READ_MEMBER, __VA_ARGS__))  \
  }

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
