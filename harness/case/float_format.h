// Binary floating-point formats, and rounding to them.
#pragma once

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace atenfuzz {

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct FloatFormat {
  int digits;  // Of the significand, the hidden bit included.
  double epsilon;
  double max;
  double min_normal;
  double min_subnormal;
};

inline constexpr FloatFormat kHalf = {11, 0x1p-10, 65504, 0x1p-14, 0x1p-24};
inline constexpr FloatFormat kBrainHalf = {8, 0x1p-7, 0x1.fep127, 0x1p-126, 0x1p-133};
inline constexpr FloatFormat kSingle = {24, FLT_EPSILON, FLT_MAX, FLT_MIN, FLT_TRUE_MIN};
inline constexpr FloatFormat kDouble = {53, DBL_EPSILON, DBL_MAX, DBL_MIN, DBL_TRUE_MIN};

// Rounds to nearest, ties to even, to `digits` bits (under 53) with double's exponent range.
inline double RoundToDigits(double x, int digits) {
  const int dropped = DBL_MANT_DIG - digits;
  auto bits = std::bit_cast<uint64_t>(x);
  bits += (uint64_t{1} << (dropped - 1)) - 1 + ((bits >> dropped) & 1);
  return std::isnan(x) ? x : std::bit_cast<double>(bits >> dropped << dropped);
}

// Round for a half type. It selects and does not branch, so that loops over it vectorize.
inline double RoundToHalfType(double x, const FloatFormat& format) {
  const double magnitude = std::abs(x);
  // Next to this constant, doubles are as far apart as the format's subnormals.
  const double shift = 0x1p52 * format.min_subnormal;
  const double subnormal = (magnitude + shift) - shift;
  const double normal = RoundToDigits(magnitude, format.digits);
  const double rounded = magnitude < format.min_normal ? subnormal : normal;
  return std::copysign(rounded > format.max ? kInf : rounded, x);
}

// Rounds to nearest, ties to even, with the format's subnormals and overflow.
inline double Round(double x, const FloatFormat& format) {
  if (format.digits == kSingle.digits) return static_cast<float>(x);
  return format.digits == kDouble.digits ? x : RoundToHalfType(x, format);
}

// The format is a copy so that the compiler knows that the loops leave it alone.
inline void RoundAll(std::span<double> numbers, const FloatFormat format) {
  if (format.digits == kSingle.digits) {
    for (double& x : numbers) x = static_cast<float>(x);
  } else if (format.digits < kSingle.digits) {
    for (double& x : numbers) x = RoundToHalfType(x, format);
  }
}

// Rounds as LibTorch's casts do: to a half type by way of float32.
inline double RoundAsCast(double x, const FloatFormat& format) {
  return Round(format.digits < kSingle.digits ? static_cast<float>(x) : x, format);
}

// Whether a finite number overflows the format, or loses bits to its subnormals.
inline bool LeavesRange(double x, const FloatFormat& format) {
  if (format.digits == kDouble.digits || !std::isfinite(x)) return false;
  return Round(x, format) != RoundToDigits(x, format.digits);
}

}  // namespace atenfuzz
