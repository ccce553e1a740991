#include "harness/case/dtype.h"

#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "harness/case/status_macros.h"

namespace atenfuzz {

DType ComplexOf(DType dtype) {
  switch (ComponentOf(dtype)) {
    case DType::kFloat16:
      return DType::kComplex32;
    case DType::kFloat64:
      return DType::kComplex128;
    default:
      return DType::kComplex64;
  }
}

int64_t Wrap(int64_t value, DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return value != 0 ? 1 : 0;
    case DType::kUInt8:
      return static_cast<uint8_t>(value);
    case DType::kInt8:
      return static_cast<int8_t>(value);
    case DType::kInt16:
      return static_cast<int16_t>(value);
    case DType::kInt32:
      return static_cast<int32_t>(value);
    default:
      return value;
  }
}

std::optional<DType> ParseDType(absl::string_view name) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (kDTypeInfo[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

absl::StatusOr<DTypeSet> ParseDTypes(const std::vector<std::string>& names) {
  DTypeSet dtypes;
  for (const std::string& name : names) {
    const std::optional<DType> dtype = ParseDType(name);
    if (!dtype) {
      const auto add_name = [](std::string* text, auto& info) { absl::StrAppend(text, info.name); };
      return Invalid("unknown dtype \"", absl::CEscape(name), "\"; the dtypes are ",
                     absl::StrJoin(kDTypeInfo, ", ", add_name));
    }
    dtypes.Add(*dtype);
  }
  return dtypes;
}

DType DTypeSet::Nth(unsigned index) const {
  unsigned rest = bits_;
  for (index %= std::popcount(bits_); index > 0; --index) rest &= rest - 1;
  return static_cast<DType>(std::countr_zero(rest));
}

std::vector<DType> DTypeSet::Members() const {
  std::vector<DType> members(std::popcount(bits_));
  for (size_t i = 0; i < members.size(); ++i) members[i] = Nth(i);
  return members;
}

}  // namespace atenfuzz
