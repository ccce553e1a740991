#include "harness/ops/binary_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/ops/promotion.h"
#include "harness/oracle/bounds.h"
#include "refs/scalar.h"

namespace atenfuzz {
namespace {

int64_t IntegerOf(const Value& number) {
  const auto* flag = std::get_if<bool>(&number);
  return flag != nullptr ? static_cast<int64_t>(*flag) : std::get<int64_t>(number);
}

Integers IntegerOperand(const BinaryCall& binary, const Value& operand) {
  const auto* ref = std::get_if<TensorRef>(&operand);
  if (ref == nullptr) return Integers(Numel(binary.shape), Wrap(IntegerOf(operand), binary.dtype));
  const Tensor& tensor = binary.call.tensor(*ref);
  Integers numbers = binary.call.Integers(tensor.BroadcastTo(binary.shape), tensor.storage);
  if (tensor.dtype != binary.dtype) {
    for (int64_t& x : numbers) x = Wrap(x, binary.dtype);
  }
  return numbers;
}

template <typename Combine>
Integers CombineIntegers(const BinaryCall& binary, Combine combine) {
  Integers x = IntegerOperand(binary, binary.input);
  const Integers y = IntegerOperand(binary, binary.other);
  for (size_t i = 0; i < x.size(); ++i) x[i] = combine(x[i], y[i]);
  return x;
}

Buffer<double> CastOperand(const BinaryCall& binary, const Value& operand) {
  const Tensor& tensor = binary.call.tensor(std::get<TensorRef>(operand));
  return CastFloats(binary.call, tensor.BroadcastTo(binary.shape), tensor.storage, binary.dtype);
}

// What a kernel may hold for each real number of an operand.
class Operand {
 public:
  Operand(const BinaryCall& binary, const Value& value, const Precision& precision)
      : odd_is_imaginary_(IsComplex(binary.dtype) ? 1 : 0) {
    const auto* ref = std::get_if<TensorRef>(&value);
    if (ref == nullptr) {
      SetNumber(value, precision);
    } else if (const Tensor& tensor = binary.call.tensor(*ref);
               tensor.rank() == 0 && tensor.dtype != binary.dtype) {
      SetZeroDim(binary, tensor, precision);
    } else {
      numbers_ = CastOperand(binary, value);
      is_scalar_ = false;
    }
    is_real_ = ref == nullptr ? CategoryOf(value) != Category::kComplex
                              : !IsComplex(binary.call.tensor(*ref).dtype);
  }

  // Whether each number has just one possible value, which numbers() has.
  bool is_plain() const { return !is_scalar_ && (odd_is_imaginary_ == 0 || !is_real_); }
  const Buffer<double>& numbers() const { return numbers_; }
  bool is_real() const { return is_real_; }
  bool IsMissingImaginary(size_t i) const { return is_real_ && (i & odd_is_imaginary_) != 0; }

  Interval operator[](size_t i) const {
    // A real operand may stay real, which is like adding -0.
    if (IsMissingImaginary(i)) return Interval::Only(0, 0).WithEitherZero();
    return is_scalar_ ? scalar_[i & odd_is_imaginary_] : Interval::Only(numbers_[i], numbers_[i]);
  }

 private:
  void SetNumber(const Value& number, const Precision& precision) {
    const std::complex<double> z = ToComplex(number);
    scalar_ = {MayBeRounded(z.real(), precision), MayBeRounded(z.imag(), precision)};
    if (const auto* integer = std::get_if<int64_t>(&number)) {
      const double cast = CastInteger(*integer, precision.compute);
      scalar_[0].Include(cast);
      if (precision.result_is_narrower())
        scalar_[0].Include(RoundToDigits(cast, precision.result.digits));
    }
    for (Interval& part : scalar_) {
      if (precision.result_is_narrower() && LeavesRange(part.exact, precision.result)) {
        part.traits |= kScalarLeavesDTypeRange;
      }
    }
  }

  // It is cast like any tensor, but kernels also take it as a scalar, with all its bits.
  void SetZeroDim(const BinaryCall& binary, const Tensor& tensor, const Precision& precision) {
    const Buffer<double> cast = CastFloats(binary.call, tensor, tensor.storage, binary.dtype);
    const Buffer<double> own = binary.call.Floats(tensor, tensor.storage);
    for (size_t part = 0; part < own.size(); ++part) {
      scalar_[part] = MayBeRounded(own[part], precision);
      scalar_[part].Include(cast[part]);
      scalar_[part].traits = 0;
    }
  }

  size_t odd_is_imaginary_;
  bool is_scalar_ = true;
  bool is_real_ = true;
  std::array<Interval, 2> scalar_ = {};
  Buffer<double> numbers_;
};

template <typename Visit>
void ForEachEnd(const Interval& interval, Visit visit) {
  if (!interval.has_numbers()) return visit(kNaN);
  visit(interval.lo);
  if (OrderKey(interval.hi) != OrderKey(interval.lo)) visit(interval.hi);
}

// x + alpha * y. Each accepted evaluation is a chain of IEEE operations that is monotonic in every
// operand, so running them all at the operands' ends gives the tightest interval.
Interval RealScaledSum(const Interval& x, const Interval& alpha, const Interval& y,
                       const Precision& precision) {
  Interval sum =
      Interval::Empty(std::fma(alpha.exact, y.exact, x.exact), x.traits | alpha.traits | y.traits);
  const bool in_single = precision.compute.digits == kSingle.digits;
  ForEachEnd(alpha, [&](double a) {
    ForEachEnd(y, [&](double b) {
      Interval product = MayBeRounded(a * b, precision);
      if (std::isinf(a * b) && std::isfinite(a) && std::isfinite(b)) {
        product.traits = kIntermediateOverflows;
      }
      sum.traits |= product.traits;
      if (precision.result_is_narrower() && std::abs(a) != 1 &&
          LeavesRange(a * b, precision.result)) {
        sum.traits |= kProductLeavesDTypeRange;
      }
      ForEachEnd(x, [&](double c) {
        sum.Include(std::fma(a, b, c));
        if (product.traits == 0) ForEachEnd(product, [&](double p) { sum.Include(c + p); });
        // Rounding the fused double again can differ from fusing in float32.
        if (in_single && (sum.traits & kIntermediateOverflows) == 0 && std::isfinite(a * b)) {
          sum.Include(
              std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)));
        }
      });
    });
  });
  return sum.RoundedTo(precision.result);
}

// x + a * b + c * d: one part of a sum with a complex alpha.
Interval ComplexScaledSum(const Interval& x, const Interval& a, const Interval& b,
                          const Interval& c, const Interval& d, const Precision& precision) {
  const auto magnitude = [](const Interval& v) -> long double {
    return v.has_numbers() ? std::max(std::abs(v.lo), std::abs(v.hi)) : kNaN;
  };
  const long double products = (magnitude(a) * magnitude(b)) + (magnitude(c) * magnitude(d));
  if (!std::isfinite(products)) return Interval::Unspecified();
  const long double term =
      (static_cast<long double>(a.exact) * b.exact) + (static_cast<long double>(c.exact) * d.exact);
  // Half an epsilon of the result for each product and for their sum, and what the factors' own
  // intervals allow. The last two additions round in the compute type, in either order.
  const auto width = [](const Interval& v) { return static_cast<long double>(v.hi) - v.lo; };
  long double error = (products * (precision.result.epsilon + precision.compute.epsilon)) +
                      (width(a) * magnitude(b)) + (width(b) * magnitude(a)) +
                      (width(c) * magnitude(d)) + (width(d) * magnitude(c)) +
                      (2.0L * precision.compute.min_subnormal);
  Interval sum = Interval::Empty(static_cast<double>(x.exact + term),
                                 x.traits | a.traits | b.traits | c.traits | d.traits);
  ForEachEnd(x, [&](double end) {
    const long double own = std::isfinite(end) ? std::abs(end) * precision.compute.epsilon / 2 : 0;
    sum.Include(static_cast<double>(end + term - error - own));
    sum.Include(static_cast<double>(end + term + error + own));
  });
  if (products + error > precision.compute.max) sum.traits |= kIntermediateOverflows;
  const auto leaves = [&](long double p) {
    return LeavesRange(static_cast<double>(p), precision.result);
  };
  if (precision.result_is_narrower() && (leaves(products) || leaves(term))) {
    sum.traits |= kProductLeavesDTypeRange;
  }
  return sum.RoundedTo(precision.result).WithEitherZero();
}

// Marks what would go wrong if a real alpha were made complex, so that the parts met.
void MarkComplexParts(const Operand& x, const Operand& y, Intervals& sums) {
  for (size_t i = 0; i < sums.size(); ++i) {
    const Interval other_part = y[i ^ 1];
    if (!std::isfinite(other_part.lo) || !std::isfinite(other_part.hi)) {
      sums[i].traits |= kOtherPartNotFinite;
    }
    sums[i].traits |= other_part.traits;
    if (sums[i].checks_zero_sign() && x[i].lo <= 0 && x[i].hi >= 0) {
      sums[i].traits |= kSumOfZeros;
    }
  }
}

// IEEE addition in double is exact, rounded once. For narrower formats the second rounding changes
// nothing, as double has more than twice their digits.
Exacts PlainSum(Buffer<double> x, double sign, const Buffer<double>& y, const FloatFormat& format) {
  for (size_t i = 0; i < x.size(); ++i) x[i] += sign * y[i];
  RoundAll(x, format);
  return {std::move(x)};
}

// Whether MarkComplexParts would mark nothing.
bool IsOrdinary(const Buffer<double>& x, const Buffer<double>& y) {
  return std::ranges::count(x, 0.0) == 0 &&
         std::ranges::count_if(y, [](double v) { return !std::isfinite(v); }) == 0;
}

ExpectedValues FloatScaledSum(const BinaryCall& binary) {
  const Precision precision = PrecisionOf(binary.dtype, binary.call);
  const Operand x(binary, binary.input, precision);
  const Operand y(binary, binary.other, precision);
  const Operand alpha(binary, binary.alpha, precision);
  const Interval scale = alpha[0];
  const bool is_plain = !binary.is_cast && alpha.is_real() && std::abs(scale.exact) == 1 &&
                        x.is_plain() && y.is_plain();
  if (is_plain && (!IsComplex(binary.dtype) || IsOrdinary(x.numbers(), y.numbers()))) {
    return PlainSum(x.numbers(), scale.exact, y.numbers(), precision.result);
  }
  Intervals sums(Numel(binary.shape) * ComponentCount(binary.dtype));
  if (!alpha.is_real()) {
    const Interval re = alpha[0];
    const Interval im = alpha[1];
    const Interval minus_im = {-im.hi, -im.lo, -im.exact, im.traits, im.nan};
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i] = ComplexScaledSum(x[i], re, y[i], i % 2 == 0 ? minus_im : im, y[i ^ 1], precision);
    }
    return sums;
  }
  if (is_plain) {
    const Exacts exacts = PlainSum(x.numbers(), scale.exact, y.numbers(), precision.result);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = exacts[i];
  } else {
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i] = RealScaledSum(x[i], scale, y[i], precision);
      // Where `other` stays real, an infinite alpha meets no imaginary zero.
      if (y.IsMissingImaginary(i)) {
        ForEachEnd(x[i].RoundedTo(precision.result), [&](double end) { sums[i].Include(end); });
      }
    }
  }
  if (IsComplex(binary.dtype)) MarkComplexParts(x, y, sums);
  return sums;
}

template <typename Select>
ExpectedValues Selected(const BinaryCall& binary, Select select) {
  if (IsIntegral(binary.dtype)) return CombineIntegers(binary, select);
  Buffer<double> x = CastOperand(binary, binary.input);
  const Buffer<double> y = CastOperand(binary, binary.other);
  for (size_t i = 0; i < x.size(); ++i) x[i] = select(x[i], y[i]);
  return Exacts{std::move(x), /*either_zero=*/true};
}

}  // namespace

ExpectedValues ScaledSum(const BinaryCall& binary) {
  if (!IsIntegral(binary.dtype)) return FloatScaledSum(binary);
  const auto alpha = static_cast<uint64_t>(Wrap(IntegerOf(binary.alpha), binary.dtype));
  return CombineIntegers(binary, [&](uint64_t x, uint64_t y) {
    return Wrap(static_cast<int64_t>(x + (alpha * y)), binary.dtype);
  });
}

ExpectedValues Maxima(const BinaryCall& binary) {
  return Selected(binary, [](auto a, auto b) { return refs::Maximum(a, b); });
}

ExpectedValues Minima(const BinaryCall& binary) {
  return Selected(binary, [](auto a, auto b) { return refs::Minimum(a, b); });
}

}  // namespace atenfuzz
