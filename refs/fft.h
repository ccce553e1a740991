// Discrete Fourier transforms on KissFFT, unscaled, in any floating-point type. Arrays are
// row-major, and their numbers finite. Not thread-safe: plans are cached.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace atenfuzz::refs {

// The sign of the exponent: forward is negative.
enum class Direction : uint8_t { kForward, kInverse };

// Which side of a transform is real. The other side holds only bins 0 to n/2 of the last dimension.
enum class FftForm : uint8_t { kComplexToComplex, kRealToComplex, kComplexToReal };

// Transforms one signal over all its dimensions, whose full lengths are `lengths`. Real numbers are
// passed as complex ones with no imaginary part. A complex-to-real transform ignores what a real
// signal's spectrum cannot hold, such as the imaginary part of bin 0.
template <typename Real>
void Transform(std::vector<std::complex<Real>>& signal, std::span<const int64_t> lengths,
               FftForm form, Direction direction);

}  // namespace atenfuzz::refs
