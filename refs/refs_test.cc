// Holds the references against MPFR, which shares nothing with them.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include "refs/fft.h"
#include "refs/reductions.h"
#include "refs/scalar.h"

namespace atenfuzz::refs {
namespace {

using Wide = long double;
using Signal = std::vector<std::complex<Wide>>;

class Big {
 public:
  Big(Wide x = 0) {  // NOLINT(google-explicit-constructor)
    mpfr_init2(value_, 400);
    mpfr_set_ld(value_, x, MPFR_RNDN);
  }
  Big(const Big& other) : Big() { *this = other; }
  Big& operator=(const Big& other) {
    if (this != &other) mpfr_set(value_, other.value_, MPFR_RNDN);
    return *this;
  }
  ~Big() { mpfr_clear(value_); }

  template <typename Function, typename... Others>
  Big Apply(Function function, const Others&... others) const {
    Big result;
    function(result.value_, value_, Big(others).value_..., MPFR_RNDN);
    return result;
  }
  Big operator+(const Big& other) const { return Apply(mpfr_add, other); }
  Big operator-(const Big& other) const { return Apply(mpfr_sub, other); }
  Big operator*(const Big& other) const { return Apply(mpfr_mul, other); }
  Big operator/(const Big& other) const { return Apply(mpfr_div, other); }
  Wide wide() const { return mpfr_get_ld(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

std::vector<double> RandomNumbers(size_t count) {
  std::mt19937_64 random(count);
  std::vector<double> numbers(count);
  for (double& x : numbers) x = std::uniform_real_distribution(-1.0, 1.0)(random);
  return numbers;
}

Signal RandomSignal(size_t count, bool real) {
  const std::vector<double> numbers = RandomNumbers(2 * count);
  Signal signal(count);
  for (size_t i = 0; i < count; ++i) signal[i] = {numbers[2 * i], real ? 0 : numbers[(2 * i) + 1]};
  return signal;
}

// The definition, over `rows` by `columns` numbers.
Signal DirectDft(const Signal& x, int rows, int columns, Direction direction) {
  const int n = rows * columns;
  const Big turn = Big(-1).Apply(mpfr_acos) * (direction == Direction::kForward ? -2 : 2);
  std::vector<Big> cosines;
  std::vector<Big> sines;
  for (int i = 0; i < n; ++i) {
    cosines.push_back((turn * i / n).Apply(mpfr_cos));
    sines.push_back((turn * i / n).Apply(mpfr_sin));
  }
  Signal y(n);
  for (int k = 0; k < n; ++k) {
    Big re;
    Big im;
    for (int j = 0; j < n; ++j) {
      const int phase =
          (((j / columns) * (k / columns) * columns) + ((j % columns) * (k % columns) * rows)) % n;
      re = re + (cosines[phase] * x[j].real()) - (sines[phase] * x[j].imag());
      im = im + (sines[phase] * x[j].real()) + (cosines[phase] * x[j].imag());
    }
    y[k] = {re.wide(), im.wide()};
  }
  return y;
}

Wide RelativeError(const Signal& got, const Signal& exact) {
  EXPECT_EQ(got.size(), exact.size());
  Wide errors = 0;
  Wide squares = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    errors += std::norm(got.at(i) - exact[i]);
    squares += std::norm(exact[i]);
  }
  return std::sqrt(errors / squares);
}

Signal Transformed(Signal x, const std::vector<int64_t>& lengths, FftForm form,
                   Direction direction) {
  Transform(x, lengths, form, direction);
  return x;
}

// A hundredth of float64's epsilon: next to any bound it is nothing.
constexpr Wide kGoodEnough = DBL_EPSILON / 100;

TEST(Fft, IsTheDirectSumAtSmoothAndPrimeLengths) {
  for (const int n : {1, 2, 3, 8, 15, 23, 29, 58, 64, 127, 210, 251}) {
    for (const Direction direction : {Direction::kForward, Direction::kInverse}) {
      const Signal x = RandomSignal(n, false);
      const Signal exact = DirectDft(x, 1, n, direction);
      EXPECT_LT(RelativeError(Transformed(x, {n}, FftForm::kComplexToComplex, direction), exact),
                kGoodEnough)
          << n;
      std::vector<std::complex<double>> narrow(x.begin(), x.end());
      Transform(narrow, std::vector<int64_t>{n}, FftForm::kComplexToComplex, direction);
      EXPECT_LT(RelativeError({narrow.begin(), narrow.end()}, exact), FLT_EPSILON / 1e6) << n;
    }
  }
}

TEST(Fft, RealFormsAreHalfOfTheComplexOne) {
  constexpr int kRows = 3;
  for (const int columns : {1, 2, 5, 6}) {
    const Signal x = RandomSignal(size_t{kRows} * columns, true);
    const Signal whole = DirectDft(x, kRows, columns, Direction::kForward);
    Signal half;
    for (int i = 0; i < kRows * columns; ++i) {
      if (i % columns <= columns / 2) half.push_back(whole[i]);
    }
    EXPECT_LT(
        RelativeError(
            Transformed(x, {kRows, columns}, FftForm::kRealToComplex, Direction::kForward), half),
        kGoodEnough);
    half[0].imag(5);  // No real signal has this, so it must change nothing.
    EXPECT_LT(RelativeError(
                  Transformed(half, {kRows, columns}, FftForm::kComplexToReal, Direction::kInverse),
                  DirectDft(whole, kRows, columns, Direction::kInverse)),
              kGoodEnough);
  }
}

TEST(Deviations, HoldAtAnyConditioning) {
  for (const double mean : {0.0, 1e6, 1e15, 1e300}) {
    std::vector<double> x = RandomNumbers(1000);
    Big sum;
    for (double& number : x) sum = sum + (number = mean + (number * std::max(1.0, mean * 1e-15)));
    Big exact;
    for (const double number : x)
      exact = exact + ((Big(number) - sum / 1000) * (Big(number) - sum / 1000));
    const Wide got = ComputeDeviations<Wide>(x.data(), 1000, 1).squared_deviations;
    EXPECT_LT(std::abs((got / exact.wide()) - 1), kGoodEnough) << mean;
  }
}

TEST(Norm, HoldsForAnyPowerAndScale) {
  for (const Wide p : {1.0L, 2.0L, 3.0L, 0.5L, 1.2L, -1.0L, -0.7L, 40.0L}) {
    for (const Wide scale : {1.0L, 1e-300L, 1e300L}) {
      std::vector<Wide> x;
      Big sum;
      for (const double number : RandomNumbers(200)) {
        sum = sum + Big(x.emplace_back(std::abs(number) * scale)).Apply(mpfr_pow, p);
      }
      const Wide exact = sum.Apply(mpfr_pow, Big(1) / p).wide();
      EXPECT_LT(std::abs((ComputeNorm<Wide>(x, p).value / exact) - 1), kGoodEnough)
          << p << " " << scale;
    }
  }
}

TEST(Norm, HasItsLimits) {
  const std::vector<double> x = {0, 3, 4};
  EXPECT_EQ(ComputeNorm<double>(x, 0).value, 2);
  EXPECT_EQ(ComputeNorm<double>(x, INFINITY).value, 4);
  EXPECT_EQ(ComputeNorm<double>(x, -INFINITY).value, 0);
  EXPECT_EQ(ComputeNorm<double>(x, -2).value, 0);
}

TEST(Scalar, FracIsExact) {
  int exponent = -70;
  for (const double number : RandomNumbers(140)) {
    const double x = std::ldexp(number, ++exponent);
    EXPECT_EQ(kFrac(x), Big(x).Apply(mpfr_frac).wide()) << x;
  }
  EXPECT_TRUE(std::isnan(kFrac(INFINITY)));
}

TEST(Scalar, MaximumAndMinimumKeepNaN) {
  for (const auto select : {Maximum<double>, Minimum<double>}) {
    EXPECT_TRUE(std::isnan(select(NAN, 1)));
    EXPECT_TRUE(std::isnan(select(1, NAN)));
  }
  EXPECT_EQ(Maximum(INT64_MAX, INT64_MAX - 1), INT64_MAX);
  EXPECT_EQ(Minimum(-1.0, 2.0), -1);
}

}  // namespace
}  // namespace atenfuzz::refs
