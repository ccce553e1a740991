// The values that a discrete Fourier transform must give.
#pragma once

#include <cstdint>

#include "harness/ops/rows.h"
#include "harness/oracle/expectation.h"
#include "refs/fft.h"

namespace atenfuzz {

enum class FftScaling : uint8_t { kNone, kByRoot, kByLength };

// A valid call, with its defaults filled in.
struct FftCall {
  refs::FftForm form = refs::FftForm::kComplexToComplex;
  refs::Direction direction = refs::Direction::kForward;
  FftScaling scaling = FftScaling::kNone;
  Dims dims;     // Wrapped.
  Dims lengths;  // Of the signal along each.

  // The lengths of the input after padding or trimming, and of the output.
  Dims InputLengths() const { return Halved(form == refs::FftForm::kComplexToReal); }
  Dims OutputLengths() const { return Halved(form == refs::FftForm::kRealToComplex); }
  Dims ResultShape(const Dims& input_shape) const;
  DType ResultDType(DType input) const;

 private:
  Dims Halved(bool halve) const;
};

// A row for each transform of the batch, in the order of `rows`.
Normwise FftValues(const Case& call, const Tensor& input, const FftCall& fft, const Rows& rows);

}  // namespace atenfuzz
