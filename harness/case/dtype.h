// The element types that a case may use, and what is known about each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "harness/case/float_format.h"

namespace atenfuzz {

enum class DType : uint8_t {
  kBool,
  kUInt8,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex32,
  kComplex64,
  kComplex128,
};
inline constexpr int kDTypeCount = 13;

// In the order of type promotion.
enum class Category : uint8_t { kBool, kInteger, kFloat, kComplex };

struct DTypeInfo {
  absl::string_view name;
  int size;
  Category category;
  DType component;                      // Of a complex number; otherwise the dtype itself.
  const FloatFormat* format = nullptr;  // Of a component.
  int64_t min = 0;                      // Of bool and the integers.
  int64_t max = 0;
};

inline constexpr std::array<DTypeInfo, kDTypeCount> kDTypeInfo = {{
    {"bool", 1, Category::kBool, DType::kBool, nullptr, 0, 1},
    {"uint8", 1, Category::kInteger, DType::kUInt8, nullptr, 0, UINT8_MAX},
    {"int8", 1, Category::kInteger, DType::kInt8, nullptr, INT8_MIN, INT8_MAX},
    {"int16", 2, Category::kInteger, DType::kInt16, nullptr, INT16_MIN, INT16_MAX},
    {"int32", 4, Category::kInteger, DType::kInt32, nullptr, INT32_MIN, INT32_MAX},
    {"int64", 8, Category::kInteger, DType::kInt64, nullptr, INT64_MIN, INT64_MAX},
    {"float16", 2, Category::kFloat, DType::kFloat16, &kHalf},
    {"bfloat16", 2, Category::kFloat, DType::kBFloat16, &kBrainHalf},
    {"float32", 4, Category::kFloat, DType::kFloat32, &kSingle},
    {"float64", 8, Category::kFloat, DType::kFloat64, &kDouble},
    {"complex32", 4, Category::kComplex, DType::kFloat16, &kHalf},
    {"complex64", 8, Category::kComplex, DType::kFloat32, &kSingle},
    {"complex128", 16, Category::kComplex, DType::kFloat64, &kDouble},
}};

constexpr const DTypeInfo& Info(DType dtype) { return kDTypeInfo[static_cast<size_t>(dtype)]; }
constexpr absl::string_view Name(DType dtype) { return Info(dtype).name; }
constexpr int SizeOf(DType dtype) { return Info(dtype).size; }
constexpr Category CategoryOf(DType dtype) { return Info(dtype).category; }
constexpr bool IsComplex(DType dtype) { return CategoryOf(dtype) == Category::kComplex; }
// True for bool too.
constexpr bool IsIntegral(DType dtype) { return CategoryOf(dtype) <= Category::kInteger; }
constexpr DType ComponentOf(DType dtype) { return Info(dtype).component; }
constexpr int ComponentCount(DType dtype) { return IsComplex(dtype) ? 2 : 1; }
// Not for integral dtypes.
constexpr const FloatFormat& FormatOf(DType dtype) { return *Info(dtype).format; }

// The narrowest complex dtype whose components hold every value of a floating-point dtype.
DType ComplexOf(DType dtype);

// What an integer becomes in an integral dtype.
int64_t Wrap(int64_t value, DType dtype);

std::optional<DType> ParseDType(absl::string_view name);

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) Add(dtype);
  }

  constexpr void Add(DType dtype) { bits_ |= 1U << static_cast<int>(dtype); }
  constexpr bool Has(DType dtype) const { return ((bits_ >> static_cast<int>(dtype)) & 1U) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr DTypeSet operator|(DTypeSet other) const { return DTypeSet(bits_ | other.bits_); }
  constexpr DTypeSet operator&(DTypeSet other) const { return DTypeSet(bits_ & other.bits_); }
  constexpr DTypeSet operator~() const { return DTypeSet(~bits_ & ((1U << kDTypeCount) - 1)); }
  constexpr bool operator==(const DTypeSet&) const = default;

  // The member at `index` modulo the size. The set must not be empty.
  DType Nth(unsigned index) const;
  std::vector<DType> Members() const;

 private:
  constexpr explicit DTypeSet(unsigned bits) : bits_(bits) {}

  unsigned bits_ = 0;
};

absl::StatusOr<DTypeSet> ParseDTypes(const std::vector<std::string>& names);

inline constexpr DTypeSet kAllDTypes = ~DTypeSet();
inline constexpr DTypeSet kIntegralDTypes = {DType::kBool,  DType::kUInt8, DType::kInt8,
                                             DType::kInt16, DType::kInt32, DType::kInt64};
inline constexpr DTypeSet kFloatDTypes = {DType::kFloat16, DType::kBFloat16, DType::kFloat32,
                                          DType::kFloat64};
inline constexpr DTypeSet kComplexDTypes = {DType::kComplex32, DType::kComplex64,
                                            DType::kComplex128};
inline constexpr DTypeSet kHalfDTypes = {DType::kFloat16, DType::kBFloat16, DType::kComplex32};

}  // namespace atenfuzz
