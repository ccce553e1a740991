// Functions of one or two numbers, as PyTorch documents them.
#pragma once

#include <cmath>
#include <span>

namespace atenfuzz::refs {

// A function in both wide types: double serves float32 and below, long double serves float64.
struct UnaryFunction {
  template <typename Generic>
  constexpr UnaryFunction(Generic function)  // NOLINT(google-explicit-constructor)
      : in_double(function), in_long_double(function), in_place([](std::span<double> numbers) {
          for (double& x : numbers) x = Generic()(x);
        }) {}

  double operator()(double x) const { return in_double(x); }
  long double operator()(long double x) const { return in_long_double(x); }

  double (*in_double)(double);
  long double (*in_long_double)(long double);
  void (*in_place)(std::span<double>);
};

// Exact in any format. An infinity has no fractional part, so it gives NaN.
inline constexpr auto kFrac = [](auto x) { return x - std::trunc(x); };

// NaN in either operand gives NaN.
template <typename Number>
Number Maximum(Number a, Number b) {
  return a > b || std::isnan(a) ? a : b;
}

template <typename Number>
Number Minimum(Number a, Number b) {
  return a < b || std::isnan(a) ? a : b;
}

}  // namespace atenfuzz::refs
