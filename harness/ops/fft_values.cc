#include "harness/ops/fft_values.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "harness/ops/promotion.h"
#include "harness/oracle/bounds.h"

namespace atenfuzz {
namespace {

using refs::FftForm;

DType FloatingDType(DType input) { return IsIntegral(input) ? DType::kFloat32 : input; }

template <typename Real>
class Transformer {
 public:
  // `kept` are the lengths of the part of the input that is used.
  Transformer(const FftCall& fft, const Precision& precision, const Dims& kept, int parts)
      : fft_(fft),
        precision_(precision),
        padded_(fft.InputLengths()),
        strides_(ContiguousStrides(padded_)),
        kept_(kept),
        parts_(parts),
        length_(Numel(fft.lengths)),
        relative_error_(FftError(length_, precision.result)) {
    const auto length = static_cast<Real>(length_);
    if (fft.scaling == FftScaling::kByRoot) scale_ = 1 / std::sqrt(length);
    if (fft.scaling == FftScaling::kByLength) scale_ = 1 / length;
  }

  Normwise::Row Row(const double* x, std::span<long double> exact) {
    Load(x);
    const Real ignored = fft_.form == FftForm::kComplexToReal ? TakeIgnoredParts() : 0;
    Real squares = 0;
    for (const std::complex<Real>& z : signal_)
      squares += (z.real() * z.real()) + (z.imag() * z.imag());
    if (!std::isfinite(squares) || (!std::isfinite(ignored) && fft_.dims.size() > 1)) {
      // In several dimensions, an ignored part may meet the others before it is dropped.
      std::ranges::fill(exact, 0);
      return {std::isfinite(squares) ? Normwise::Rule::kUnspecified
                                     : Normwise::Rule::kSomeNotFinite};
    }
    RowTraits traits = ignored <= squares ? 0 : kIgnoredPartDominates;
    if (std::isfinite(ignored)) squares += ignored;
    traits |= RangeTraits(std::sqrt(squares));

    refs::Transform(signal_, fft_.lengths, fft_.form, fft_.direction);
    const Real output_norm = Store(exact);
    // A real side has fewer numbers than the spectrum, so the output alone may understate the work.
    const Real input_norm = std::sqrt(squares * length_) * scale_;
    const Real subnormals =
        squares > 0 ? std::sqrt(static_cast<Real>(exact.size())) * precision_.result.min_subnormal
                    : 0;
    return {.traits = traits,
            .radius = (relative_error_ * std::max(output_norm, input_norm)) + subnormals};
  }

 private:
  void Load(const double* x) {
    signal_.assign(Numel(padded_), {});
    ForEachCell(kept_, strides_, 0, [&](int64_t cell) {
      signal_[cell] = {x[0], parts_ == 2 ? x[1] : 0};
      x += parts_;
    });
  }

  // Returns the norm of what it stored.
  Real Store(std::span<long double> exact) const {
    const int parts = fft_.form == FftForm::kComplexToReal ? 1 : 2;
    Real squares = 0;
    for (size_t i = 0; i < exact.size(); ++i) {
      const std::complex<Real>& z = signal_[parts == 2 ? i / 2 : i];
      const Real number = scale_ * (parts == 2 && i % 2 == 1 ? z.imag() : z.real());
      exact[i] = number;
      squares += number * number;
    }
    return std::sqrt(squares);
  }

  // Clears the imaginary parts of the bins that are their own mirror images, which cannot affect a
  // real signal, and returns the sum of their squares.
  Real TakeIgnoredParts() {
    Dims counts;
    Dims steps;
    for (int d = 0; d < Rank(padded_); ++d) {
      counts.push_back(fft_.lengths[d] % 2 == 0 ? 2 : 1);
      steps.push_back(fft_.lengths[d] / 2 * strides_[d]);
    }
    Real squares = 0;
    ForEachCell(counts, steps, 0, [&](int64_t cell) {
      squares += signal_[cell].imag() * signal_[cell].imag();
      signal_[cell].imag(0);
    });
    return squares;
  }

  // No stage of a radix algorithm exceeds sqrt(n) times the input's norm. The convolution that
  // serves a prime length, padded to under 4n, can be 4n times larger again.
  RowTraits RangeTraits(Real norm) const {
    const auto n = static_cast<Real>(length_);
    // Some devices transform the half types in their own precision and range.
    const FloatFormat& format = precision_.result;
    if (length_ == 1 || norm == 0) return 0;
    if (4 * n * std::sqrt(n) * norm > format.max) return kIntermediateOverflows;
    return norm * scale_ < n * format.min_normal ? kIntermediateUnderflows : 0;
  }

  const FftCall& fft_;
  Precision precision_;
  Dims padded_;
  Dims strides_;
  Dims kept_;
  int parts_;
  int64_t length_;
  Real relative_error_;
  Real scale_ = 1;
  std::vector<std::complex<Real>> signal_;
};

}  // namespace

Dims FftCall::Halved(bool halve) const {
  Dims result = lengths;
  if (halve) result.back() = (result.back() / 2) + 1;
  return result;
}

Dims FftCall::ResultShape(const Dims& input_shape) const {
  Dims shape = input_shape;
  const Dims output = OutputLengths();
  for (int i = 0; i < Rank(dims); ++i) shape[dims[i]] = output[i];
  return shape;
}

DType FftCall::ResultDType(DType input) const {
  const DType complex = ComplexOf(FloatingDType(input));
  return form == FftForm::kComplexToReal ? ComponentOf(complex) : complex;
}

Normwise FftValues(const Case& call, const Tensor& input, const FftCall& fft, const Rows& rows) {
  View used = input;
  const Dims padded = fft.InputLengths();
  for (int i = 0; i < Rank(fft.dims); ++i) {
    used.shape[fft.dims[i]] = std::min(used.shape[fft.dims[i]], padded[i]);
  }
  const DType dtype = FloatingDType(input.dtype);
  const DType result = fft.ResultDType(dtype);
  const Buffer<double> x = CastFloats(call, used.Permuted(rows.order), input.storage, dtype);
  const Dims kept = Permute(used.shape, fft.dims);
  const int64_t input_length = Numel(kept) * ComponentCount(dtype);

  Normwise values = {.row_length = Numel(fft.OutputLengths()) * ComponentCount(result)};
  values.rows.resize(rows.count);
  values.exact.resize(rows.count * values.row_length);
  WithWideType(dtype, [&]<typename Real>(Real /*wide*/) {
    Transformer<Real> transformer(fft, PrecisionOf(result, call), kept, ComponentCount(dtype));
    for (int64_t i = 0; i < rows.count; ++i) {
      values.rows[i] = transformer.Row(
          x.data() + (i * input_length),
          std::span(values.exact).subspan(i * values.row_length, values.row_length));
    }
  });
  return values;
}

}  // namespace atenfuzz
