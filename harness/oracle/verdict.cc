#include "harness/oracle/verdict.h"

#include <algorithm>
#include <bit>
#include <span>

namespace atenfuzz {
namespace {

constexpr absl::string_view kKindNames[] = {
    "crash",        "hang",           "memory",        "wrong-value",      "wrong-special", "wrong-metadata",
    "inconsistent", "internal-error", "refused-valid", "accepted-invalid", "range"};
constexpr absl::string_view kSymptomNames[] = {"none", "number", "zero", "nan", "inf", "-inf"};

template <typename Enum>
std::optional<Enum> Parse(std::span<const absl::string_view> names, absl::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

absl::string_view Name(Kind kind) { return kKindNames[static_cast<int>(kind)]; }
absl::string_view Name(Symptom symptom) { return kSymptomNames[static_cast<int>(symptom)]; }
std::optional<Kind> ParseKind(absl::string_view name) { return Parse<Kind>(kKindNames, name); }
std::optional<Symptom> ParseSymptom(absl::string_view name) {
  return Parse<Symptom>(kSymptomNames, name);
}

Json VerdictToJson(const Verdict& verdict) {
  Json faults = Json::array();
  for (const Fault& fault : verdict.faults) {
    faults.push_back(Json::array({fault.kind, fault.traits, fault.symptom, fault.position,
                                  fault.storage, std::bit_cast<uint64_t>(fault.got),
                                  fault.got_integer, fault.detail}));
  }
  return Json::array({verdict.standing, faults, verdict.worst_error});
}

Verdict VerdictFromJson(const Json& json) {
  Verdict verdict = {.standing = json[0], .worst_error = json[2]};
  for (const Json& fault : json[1]) {
    verdict.faults.push_back({fault[0], fault[1], fault[2], fault[3], fault[4],
                              std::bit_cast<double>(fault[5].get<uint64_t>()), fault[6], fault[7]});
  }
  return verdict;
}

}  // namespace atenfuzz
