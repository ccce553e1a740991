#include "refs/fft.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <unordered_map>

namespace atenfuzz::refs {
namespace {

// KissFFT takes p steps an element for a prime factor p. Past this one, Bluestein's is faster.
constexpr int64_t kLargestDirectFactor = 23;
// Plans are dropped when their lengths add up to this, so that memory stays flat.
constexpr int64_t kCachedLength = int64_t{1} << 19;

bool HasLargeFactor(int64_t n) {
  for (int64_t factor = 2; factor <= kLargestDirectFactor; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n > 1;
}

// A forward transform of one length.
template <typename Real>
class Plan {
 public:
  using Complex = std::complex<Real>;

  explicit Plan(int64_t n)
      : n_(n),
        padded_(HasLargeFactor(n) ? static_cast<int64_t>(std::bit_ceil<uint64_t>((2 * n) - 1)) : n),
        kiss_(padded_, false),
        first_(padded_),
        second_(padded_) {
    if (padded_ != n_) PrepareChirp();
  }

  // In place, on x[0], x[stride], ...
  void Apply(Complex* x, int64_t stride) {
    if (padded_ == n_) {
      kiss_.transform(x, first_.data(), 0, 1, stride);
      for (int64_t k = 0; k < n_; ++k) x[k * stride] = first_[k];
      return;
    }
    // Bluestein: jk = (j^2 + k^2 - (k - j)^2) / 2 turns the sum into a convolution with a chirp.
    for (int64_t j = 0; j < n_; ++j) first_[j] = x[j * stride] * chirp_[j];
    std::fill(first_.begin() + n_, first_.end(), Complex());
    kiss_.transform(first_.data(), second_.data());
    for (int64_t i = 0; i < padded_; ++i) second_[i] = std::conj(second_[i] * filter_[i]);
    kiss_.transform(second_.data(), first_.data());
    for (int64_t k = 0; k < n_; ++k) x[k * stride] = std::conj(first_[k]) * chirp_[k];
  }

 private:
  void PrepareChirp() {
    chirp_.resize(n_);
    filter_.resize(padded_);
    for (int64_t j = 0; j < n_; ++j) {
      // Reduced as an integer, so that the angle keeps all its bits.
      const Real turns = static_cast<Real>((j * j) % (2 * n_)) / n_;
      chirp_[j] = std::polar<Real>(1, -std::numbers::pi_v<Real> * turns);
      first_[j] = first_[(padded_ - j) % padded_] =
          std::conj(chirp_[j]) / static_cast<Real>(padded_);
    }
    kiss_.transform(first_.data(), filter_.data());
  }

  int64_t n_;
  int64_t padded_;
  kissfft<Real> kiss_;
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
  std::vector<Complex> first_;
  std::vector<Complex> second_;
};

// Valid until the next call.
template <typename Real>
Plan<Real>& PlanFor(int64_t n) {
  static auto& plans = *new std::unordered_map<int64_t, Plan<Real>>;
  static int64_t total_length = 0;
  if (const auto found = plans.find(n); found != plans.end()) return found->second;
  if (total_length + n > kCachedLength) {
    plans.clear();
    total_length = 0;
  }
  total_length += n;
  return plans.try_emplace(n, n).first->second;
}

// Transforms along a dimension of length `n`, whose elements are `stride` apart.
template <typename Real>
void TransformAxis(std::vector<std::complex<Real>>& signal, int64_t n, int64_t stride) {
  if (n == 1) return;
  Plan<Real>& plan = PlanFor<Real>(n);
  for (size_t block = 0; block < signal.size(); block += n * stride) {
    for (int64_t i = 0; i < stride; ++i) plan.Apply(&signal[block + i], stride);
  }
}

template <typename Real>
void KeepHalfSpectrum(std::vector<std::complex<Real>>& signal, int64_t n) {
  const int64_t bins = (n / 2) + 1;
  const int64_t rows = static_cast<int64_t>(signal.size()) / n;
  for (int64_t row = 1; row < rows; ++row) {
    for (int64_t k = 0; k < bins; ++k) signal[(row * bins) + k] = signal[(row * n) + k];
  }
  signal.resize(rows * bins);
}

template <typename Real>
void MirrorHalfSpectrum(std::vector<std::complex<Real>>& signal, int64_t n) {
  const int64_t bins = (n / 2) + 1;
  const int64_t rows = static_cast<int64_t>(signal.size()) / bins;
  signal.resize(rows * n);
  for (int64_t row = rows - 1; row >= 0; --row) {
    std::complex<Real>* full = &signal[row * n];
    for (int64_t k = bins - 1; k >= 0; --k) full[k] = signal[(row * bins) + k];
    full[0].imag(0);
    if (n % 2 == 0) full[n / 2].imag(0);
    for (int64_t k = bins; k < n; ++k) full[k] = std::conj(full[n - k]);
  }
}

}  // namespace

template <typename Real>
void Transform(std::vector<std::complex<Real>>& signal, std::span<const int64_t> lengths,
               FftForm form, Direction direction) {
  if (lengths.empty()) return;
  // The inverse is the forward transform between two conjugations.
  const auto turn = [&] {
    if (direction == Direction::kForward) return;
    for (std::complex<Real>& z : signal) z = std::conj(z);
  };
  const int64_t last = lengths.back();
  turn();
  if (form != FftForm::kComplexToReal) TransformAxis(signal, last, 1);
  if (form == FftForm::kRealToComplex) KeepHalfSpectrum(signal, last);
  int64_t stride = form == FftForm::kComplexToComplex ? last : (last / 2) + 1;
  for (int d = static_cast<int>(lengths.size()) - 2; d >= 0; --d) {
    TransformAxis(signal, lengths[d], stride);
    stride *= lengths[d];
  }
  if (form == FftForm::kComplexToReal) {
    MirrorHalfSpectrum(signal, last);
    TransformAxis(signal, last, 1);
    for (std::complex<Real>& z : signal) z.imag(0);
  }
  turn();
}

template void Transform(std::vector<std::complex<float>>&, std::span<const int64_t>, FftForm,
                        Direction);
template void Transform(std::vector<std::complex<double>>&, std::span<const int64_t>, FftForm,
                        Direction);
template void Transform(std::vector<std::complex<long double>>&, std::span<const int64_t>, FftForm,
                        Direction);

}  // namespace atenfuzz::refs
