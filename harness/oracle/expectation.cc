#include "harness/oracle/expectation.h"

#include <algorithm>
#include <cmath>

namespace atenfuzz {
namespace {

Intervals CastIntegers(const Integers& integers, const FloatFormat& format) {
  Intervals intervals;
  intervals.reserve(integers.size());
  for (const int64_t x : integers) {
    intervals.push_back(Interval::Only(CastInteger(x, format), static_cast<double>(x)));
  }
  return intervals;
}

// A kernel that rounds straight to the destination's dtype is right too.
void CastIntervals(Intervals& intervals, const FloatFormat& format) {
  for (Interval& interval : intervals) {
    interval = interval.RoundedTo(format);
    if (!std::isnan(interval.exact)) interval.Include(Round(interval.exact, format));
  }
}

// A complex number with a NaN in either part is a NaN, so its other part says nothing.
void AddImaginaryParts(Intervals& intervals) {
  intervals = Interleaved(intervals, Interval::Only(0, 0).WithEitherZero());
  for (size_t i = 0; i < intervals.size(); i += 2) {
    intervals[i + 1].nan = intervals[i].nan;
    intervals[i + 1].traits = intervals[i].traits;
  }
}

void AllowRounding(Normwise& normwise, const FloatFormat& format) {
  const long double* exact = normwise.exact.data();
  for (Normwise::Row& row : normwise.rows) {
    long double squares = 0;
    for (int64_t i = 0; i < normwise.row_length; ++i, ++exact) squares += *exact * *exact;
    row.radius += (format.epsilon / 2 * (std::sqrt(squares) + row.radius)) +
                  (std::sqrt(static_cast<long double>(normwise.row_length)) * format.min_subnormal);
  }
}

}  // namespace

Dims Expectation::IndexOf(int64_t position) const {
  Dims index(shape.size());
  position /= ComponentCount(dtype);
  for (int i = Rank(order) - 1; i >= 0; --i) {
    index[order[i]] = position % shape[order[i]];
    position /= shape[order[i]];
  }
  return index;
}

std::optional<Interval> Expectation::IntervalAt(int64_t position) const {
  if (const auto* exacts = std::get_if<Exacts>(&values)) return (*exacts)[position];
  if (const auto* intervals = std::get_if<Intervals>(&values)) return (*intervals)[position];
  return std::nullopt;
}

Intervals* Expectation::AsIntervals() {
  if (const auto* exacts = std::get_if<Exacts>(&values)) {
    Intervals intervals(exacts->numbers.size());
    for (size_t i = 0; i < intervals.size(); ++i) intervals[i] = (*exacts)[i];
    values = std::move(intervals);
  }
  return std::get_if<Intervals>(&values);
}

void Expectation::UndoRounding() {
  Intervals* intervals = AsIntervals();
  if (intervals == nullptr) return;
  const FloatFormat& format = FormatOf(dtype);
  const auto half_ulp = [&](double x) {
    return std::max(std::abs(x) * format.epsilon, format.min_subnormal) / 2;
  };
  for (Interval& interval : *intervals) {
    if (!interval.has_numbers()) continue;
    const double lo = std::min(interval.lo, format.max);
    const double hi = std::max(interval.hi, -format.max);
    interval.Include(never_negative ? std::max(0.0, lo - half_ulp(lo)) : lo - half_ulp(lo));
    interval.Include(hi + half_ulp(hi));
  }
}

void Expectation::CastTo(DType to) {
  const DType from = std::exchange(dtype, to);
  if (IsIntegral(to)) {
    for (int64_t& x : std::get<Integers>(values)) x = Wrap(x, to);
    return;
  }
  if (IsIntegral(from)) values = CastIntegers(std::get<Integers>(values), FormatOf(to));
  const bool gains_imaginary = IsComplex(to) && !IsComplex(from);
  if (Intervals* intervals = AsIntervals()) {
    CastIntervals(*intervals, FormatOf(to));
    if (gains_imaginary) AddImaginaryParts(*intervals);
    return;
  }
  auto& normwise = std::get<Normwise>(values);
  if (FormatOf(to).digits < FormatOf(from).digits || FormatOf(to).max < FormatOf(from).max) {
    AllowRounding(normwise, FormatOf(to));
  }
  if (gains_imaginary) {
    normwise.exact = Interleaved(normwise.exact, 0.0L);
    normwise.row_length *= 2;
  }
}

}  // namespace atenfuzz
