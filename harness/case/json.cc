#include "harness/case/json.h"

#include <iconv.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "harness/case/float_format.h"

namespace atenfuzz {
namespace {

constexpr size_t kLineWidth = 100;
// An ordered object finds a key by a linear search.
constexpr size_t kMaxKeys = 10'000;

absl::StatusOr<std::string> FromUtf16(absl::string_view text) {
  std::string source(text);
  std::string converted(text.size() * 2, '\0');
  char* in = source.data();
  char* out = converted.data();
  size_t in_left = source.size();
  size_t out_left = converted.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return Invalid("the file is not valid UTF-16");
  converted.resize(converted.size() - out_left);
  return converted;
}

absl::StatusOr<Json> ParseUtf8(absl::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) return Invalid("the file is empty");
  // The parser would take it for the end of the text.
  if (absl::StrContains(text, '\0')) return Invalid("not valid JSON: the file has a NUL byte");
  std::vector<absl::flat_hash_set<std::string>> keys;
  const auto guard = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxJsonDepth) {
      throw std::length_error(
          absl::StrCat("the JSON is nested too deeply: the limit is ", kMaxJsonDepth, " levels"));
    }
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) {
      return event == Json::parse_event_t::object_start ||
             event == Json::parse_event_t::array_start;
    }
    if (!keys.back().insert(parsed.get<std::string>()).second) {
      throw std::invalid_argument(absl::StrCat("the key ", Excerpt(parsed), " is repeated"));
    }
    if (keys.back().size() > kMaxKeys) {
      throw std::length_error(absl::StrCat("an object has more than ", kMaxKeys, " keys"));
    }
    return true;
  };
  try {
    // With a callback, the parser is quadratic in what it keeps, so that pass keeps nothing.
    std::ignore = Json::parse(text.begin(), text.end(), guard);
    return Json::parse(text.begin(), text.end());
  } catch (const Json::exception& error) {
    const absl::string_view message = error.what();
    return Invalid("not valid JSON: ", message.substr(message.find(' ') + 1, 300));
  } catch (const std::logic_error& error) {
    return Invalid(error.what());
  }
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// An empty `newline` puts everything on one line.
std::string Format(const Json& json, const std::string& newline) {
  if (!json.is_structured() || json.empty()) return Dump(json);
  const bool has_objects = json.is_object() || json.front().is_object();
  if (!newline.empty()) {
    std::string line = Format(json, "");
    if (!has_objects || newline.size() + line.size() <= kLineWidth) return line;
  }
  const std::string inner = newline.empty() ? "" : newline + "  ";
  std::string text = json.is_object() ? "{" : "[";
  absl::string_view separator;
  for (const auto& item : json.items()) {
    absl::StrAppend(&text, separator, inner, json.is_object() ? Dump(item.key()) + ": " : "",
                    Format(item.value(), inner));
    separator = newline.empty() ? ", " : ",";
  }
  absl::StrAppend(&text, newline, json.is_object() ? "}" : "]");
  return text;
}

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  if (absl::StartsWith(text, "\xff\xfe") || absl::StartsWith(text, "\xfe\xff")) {
    ASSIGN_OR_RETURN(const std::string converted, FromUtf16(text));
    return ParseUtf8(converted);
  }
  return ParseUtf8(text);
}

absl::StatusOr<Json> ReadJsonFile(const Path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  return Within(path.string(), ParseJson(text));
}

std::string FormatJson(const Json& json) { return Format(json, "\n") + "\n"; }

absl::Status CheckFormat(const Json& json) {
  if (!json.is_object()) return Invalid("expected an object, not ", Excerpt(json));
  if (!json.contains("format")) return Invalid("\"format\" is missing");
  const Json& format = json["format"];
  if (!format.is_number_integer() || format < 1) {
    return Invalid("\"format\" must be a positive integer, not ", Excerpt(format));
  }
  if (format > kFormatVersion) {
    return Invalid("format ", Excerpt(format), " is newer than this release, which reads format ",
                   kFormatVersion);
  }
  return absl::OkStatus();
}

absl::Status CheckKeys(const Json& json, std::initializer_list<absl::string_view> keys) {
  if (!json.is_object()) return Invalid("expected an object, not ", Excerpt(json));
  for (const auto& item : json.items()) {
    if (std::ranges::find(keys, item.key()) == keys.end()) {
      return Invalid("unknown key ", Excerpt(item.key()), "; the keys here are ",
                     absl::StrJoin(keys, ", "));
    }
  }
  return absl::OkStatus();
}

std::string Excerpt(const Json& json) {
  constexpr size_t kLength = 60;
  const std::string text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() <= kLength ? text : text.substr(0, kLength) + "...";
}

Json FloatToJson(double x) {
  if (std::isfinite(x)) return x;
  return absl::StrCat(std::signbit(x) ? "-" : "", std::isnan(x) ? "nan" : "inf");
}

absl::StatusOr<double> FloatFromJson(const Json& json) {
  if (json.is_number()) return json.get<double>();
  if (json.is_boolean()) return json.get<bool>() ? 1.0 : 0.0;
  if (json == "inf") return kInf;
  if (json == "-inf") return -kInf;
  if (json == "nan") return kNaN;
  if (json == "-nan") return -kNaN;
  return Invalid("expected a number, not ", Excerpt(json));
}

}  // namespace atenfuzz
