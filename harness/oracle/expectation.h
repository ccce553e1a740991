// What a call must do. It follows from the case alone.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"
#include "harness/case/case.h"
#include "harness/oracle/interval.h"
#include "harness/oracle/trait.h"

namespace atenfuzz {

// From the most that is asked of a result to the least.
enum class Acceptance : uint8_t {
  kMustReturn,
  kMayRefuse,    // But a result must be right.
  kUnspecified,  // Any result, or a refusal.
  kMustRefuse,
};

// Rows that are each within a Euclidean distance of the exact ones.
struct Normwise {
  enum class Rule : uint8_t { kWithinRadius, kSomeNotFinite, kUnspecified };
  struct Row {
    Rule rule = Rule::kWithinRadius;
    RowTraits traits = 0;
    long double radius = 0;
  };

  int64_t row_length = 0;  // In real numbers.
  std::vector<Row> rows;
  Buffer<long double> exact;
};

// Numbers of the result's dtype that are each the only right answer. A quarter the size of
// intervals, and many times faster to compare.
struct Exacts {
  Buffer<double> numbers;
  bool either_zero = false;

  Interval operator[](size_t i) const {
    const Interval only = Interval::Only(numbers[i], numbers[i]);
    return either_zero ? only.WithEitherZero() : only;
  }
};

using Integers = Buffer<int64_t>;
using Intervals = Buffer<Interval>;
// An entry for each real number: a complex element has two.
using ExpectedValues = std::variant<Integers, Exacts, Intervals, Normwise>;

struct Expectation {
  Acceptance acceptance = Acceptance::kMustReturn;
  absl::string_view reason;  // For any other acceptance.

  DType working_dtype = DType::kFloat32;  // What the kernel is chosen by.
  Traits traits = 0;
  std::optional<TensorRef> destination;                  // Of an in-place or out= call.
  absl::InlinedVector<const char*, 5> positional_names;  // Of the case's `args`.

  DType dtype = DType::kFloat32;
  Dims shape;
  Dims order;  // `values` is row-major over the result's dimensions in this order.
  ExpectedValues values;
  bool never_negative = false;  // Not even after an overflow.

  bool has_values() const { return acceptance <= Acceptance::kMayRefuse; }

  // Keeps whichever acceptance asks less.
  void Relax(Acceptance to, absl::string_view why) {
    if (to <= acceptance) return;
    acceptance = to;
    reason = why;
  }

  // The index in the result of the element that an entry of `values` belongs to.
  Dims IndexOf(int64_t position) const;

  // For `values` that are Exacts or Intervals.
  std::optional<Interval> IntervalAt(int64_t position) const;
  // Turns Exacts into Intervals, which may then be changed. Null for other values.
  Intervals* AsIntervals();

  // Also accepts the numbers that would round to an accepted one: a kernel that works in a wider
  // dtype skips that rounding.
  void UndoRounding();
  // Expects the same result, copied into a tensor of a dtype of the same or a higher category.
  void CastTo(DType to);
};

// What LibTorch's cast of an integer to a floating-point format gives.
inline double CastInteger(int64_t x, const FloatFormat& format) {
  return format.digits == kDouble.digits ? static_cast<double>(x)
                                         : Round(static_cast<float>(x), format);
}

// Gives each real number an imaginary part.
template <typename T>
Buffer<T> Interleaved(const Buffer<T>& reals, const T& imaginary) {
  Buffer<T> numbers(2 * reals.size(), imaginary);
  for (size_t i = 0; i < reals.size(); ++i) numbers[2 * i] = reals[i];
  return numbers;
}

}  // namespace atenfuzz
