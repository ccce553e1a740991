// Sums, deviations and norms of a row. `Real` is double or long double. In double, the numbers must
// be within float32's range; long double takes any double.
#pragma once

#include <cstdint>
#include <span>

namespace atenfuzz::refs {

template <typename Real>
struct Deviations {
  Real squares;             // The sum of x^2. Not finite if an element is not.
  Real squared_deviations;  // The sum of (x - mean)^2.
  Real magnitudes;          // The sum of |x|.
};

// Of x[0], x[stride], ..., `count` numbers in all.
template <typename Real>
Deviations<Real> ComputeDeviations(const double* x, int64_t count, int64_t stride);

template <typename Real>
struct Norm {
  Real value;
  // The binary logarithm of the sum of |x|^p, which may be beyond any format. It is 0 where no
  // powers are summed: for a p of 0 or +-inf, and where a zero, infinity or NaN settles the norm.
  Real log2_power_sum;
};

// The p-norm of magnitudes, for any p but NaN. p = 0 counts those that are not zero. No
// intermediate overflows or underflows unless the norm does.
template <typename Real>
Norm<Real> ComputeNorm(std::span<const Real> magnitudes, Real p);

}  // namespace atenfuzz::refs
