// What the oracle says of one call on one device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "harness/case/json.h"
#include "harness/oracle/trait.h"

namespace atenfuzz {

// Worst first.
enum class Kind : uint8_t {
  kCrash,
  kHang,
  kMemory,
  kWrongValue,
  kWrongSpecial,
  kWrongMetadata,
  kInconsistent,
  kInternalError,
  kRefusedValid,
  kAcceptedInvalid,
  kRange,
};

// What sort of number came instead of the right one.
enum class Symptom : uint8_t { kNone, kNumber, kZero, kNaN, kPlusInf, kMinusInf };

absl::string_view Name(Kind kind);
absl::string_view Name(Symptom symptom);
std::optional<Kind> ParseKind(absl::string_view name);
std::optional<Symptom> ParseSymptom(absl::string_view name);

struct Fault {
  Kind kind = Kind::kWrongValue;
  Traits traits = 0;  // The case's, and its row's.
  Symptom symptom = Symptom::kNone;
  // For a wrong number, its position among the expected values. For kMemory, a byte of `storage`.
  int64_t position = -1;
  int storage = -1;
  double got = 0;
  int64_t got_integer = 0;
  std::string detail;  // For the other kinds: an error message, a signal, a dtype and shape.

  bool is_wrong_number() const { return symptom != Symptom::kNone; }
  bool is_fatal() const { return kind == Kind::kCrash || kind == Kind::kHang; }
};

enum class Standing : uint8_t { kChecked, kInconclusive, kRefused };

struct Verdict {
  Standing standing = Standing::kChecked;
  // The first wrong element of each combination of kind, traits and symptom.
  std::vector<Fault> faults;
  // The largest error that passed, as a share of its bound; 0 where only one answer is right.
  double worst_error = 0;
};

// For passing a verdict between processes of one build.
Json VerdictToJson(const Verdict& verdict);
Verdict VerdictFromJson(const Json& json);

}  // namespace atenfuzz
