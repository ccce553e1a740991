#include "refs/reductions.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace atenfuzz::refs {
namespace {

// Pairwise, so that the error grows with the logarithm of the count.
template <typename Real, typename Term>
Real Sum(int64_t begin, int64_t end, const Term& term) {
  if (end - begin > 32) {
    const int64_t middle = begin + ((end - begin) / 2);
    return Sum<Real>(begin, middle, term) + Sum<Real>(middle, end, term);
  }
  Real sum = 0;
  for (int64_t i = begin; i < end; ++i) sum += term(i);
  return sum;
}

// For a base and exponent whose power is at most 1. The logarithm's error then shrinks with the
// power, and this is several times faster than powl.
template <typename Real>
Real SmallPower(Real base, Real p) {
  if (p == 1) return base;
  if (p == 2) return base * base;
  if (p == 3) return base * base * base;
  if (p == -1) return 1 / base;
  if (p == -2) return 1 / (base * base);
  if (p == 0.5) return std::sqrt(base);
  return std::exp2(p * std::log2(base));
}

}  // namespace

template <typename Real>
Deviations<Real> ComputeDeviations(const double* x, int64_t count, int64_t stride) {
  if (count == 0) return {0, 0, 0};
  const auto at = [&](int64_t i) { return static_cast<Real>(x[i * stride]); };
  // Counting from the first element is exact for close values, whatever their mean.
  const Real first = at(0);
  const Real shift = Sum<Real>(0, count, [&](int64_t i) { return at(i) - first; }) / count;
  const Real deviations = Sum<Real>(0, count, [&](int64_t i) {
    const Real deviation = (at(i) - first) - shift;
    return deviation * deviation;
  });
  const Real mean = first + shift;
  return {.squares = deviations + (count * mean * mean),
          .squared_deviations = deviations,
          .magnitudes = Sum<Real>(0, count, [&](int64_t i) { return std::abs(at(i)); })};
}

template <typename Real>
Norm<Real> ComputeNorm(std::span<const Real> magnitudes, Real p) {
  const auto count = static_cast<int64_t>(magnitudes.size());
  if (p == 0) return {static_cast<Real>(count - std::ranges::count(magnitudes, Real{0})), 0};
  // The element with the largest power.
  Real scale = p > 0 ? 0 : std::numeric_limits<Real>::infinity();
  for (const Real x : magnitudes) {
    if (std::isnan(x)) return {x, 0};
    scale = p > 0 ? std::max(scale, x) : std::min(scale, x);
  }
  if (std::isinf(p) || std::isinf(scale) || scale == 0) return {scale, 0};
  const Real sum =
      Sum<Real>(0, count, [&](int64_t i) { return SmallPower(magnitudes[i] / scale, p); });
  const Real log2_sum = std::log2(sum);
  const Real root = p == 1 ? sum : (p == 2 ? std::sqrt(sum) : std::exp2(log2_sum / p));
  return {scale * root, (p * std::log2(scale)) + log2_sum};
}

template Deviations<double> ComputeDeviations(const double*, int64_t, int64_t);
template Deviations<long double> ComputeDeviations(const double*, int64_t, int64_t);
template Norm<double> ComputeNorm(std::span<const double>, double);
template Norm<long double> ComputeNorm(std::span<const long double>, long double);

}  // namespace atenfuzz::refs
