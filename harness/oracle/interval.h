// The answers that are accepted for one real number of a result.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "harness/case/float_format.h"
#include "harness/oracle/trait.h"

namespace atenfuzz {

// Orders doubles with -0 below +0, and NaNs outside the infinities.
inline int64_t OrderKey(double x) {
  const auto bits = std::bit_cast<int64_t>(x);
  return bits ^ static_cast<int64_t>(static_cast<uint64_t>(bits >> 63) >> 1);
}

// Every number from `lo` to `hi`, and perhaps NaN. The zeros are two numbers, so an interval says
// by itself whether the sign of a zero is checked.
struct Interval {
  double lo;
  double hi;
  double exact;  // The reference's answer, to double precision.
  RowTraits traits;
  bool nan;

  // Accepts nothing until something is included.
  static Interval Empty(double exact, RowTraits traits = 0) {
    return {kInf, -kInf, exact, traits, false};
  }
  static Interval Only(double x, double exact, RowTraits traits = 0) {
    return std::isnan(x) ? Interval{kInf, -kInf, exact, traits, true}
                         : Interval{x, x, exact, traits, false};
  }
  static Interval Unspecified() { return {-kInf, kInf, kNaN, 0, true}; }

  bool has_numbers() const { return lo <= hi; }
  bool unspecified() const { return nan && lo == -kInf && hi == kInf; }
  bool checks_zero_sign() const { return Accepts(0.0) != Accepts(-0.0); }

  bool Accepts(double x) const {
    const int64_t key = OrderKey(x);
    return (OrderKey(lo) <= key && key <= OrderKey(hi)) || (nan && std::isnan(x));
  }

  void Include(double x) {
    if (std::isnan(x)) {
      nan = true;
      return;
    }
    lo = OrderKey(x) < OrderKey(lo) ? x : lo;
    hi = OrderKey(x) > OrderKey(hi) ? x : hi;
  }

  // What the numbers become in a format. Rounding is monotonic, so the ends settle it, overflow and
  // subnormals included. A half type may be reached directly or by way of float32.
  [[gnu::always_inline]] Interval RoundedTo(const FloatFormat& format) const {
    if (format.digits == kDouble.digits || !has_numbers()) return *this;
    const double low = static_cast<float>(lo);
    const double high = static_cast<float>(hi);
    if (format.digits == kSingle.digits) return {low, high, exact, traits, nan};
    return {RoundToHalfType(std::min(lo, low), format), RoundToHalfType(std::max(hi, high), format),
            exact, traits, nan};
  }

  Interval WithEitherZero() const {
    return {lo == 0 ? -0.0 : lo, hi == 0 ? 0.0 : hi, exact, traits, nan};
  }
};

}  // namespace atenfuzz
