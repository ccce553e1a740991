#include "harness/oracle/judge_values.h"

#include <algorithm>
#include <cmath>

namespace atenfuzz {
namespace {

Symptom SymptomOf(double got) {
  if (std::isnan(got)) return Symptom::kNaN;
  if (std::isinf(got)) return got > 0 ? Symptom::kPlusInf : Symptom::kMinusInf;
  return got == 0 ? Symptom::kZero : Symptom::kNumber;
}

class ValueJudge {
 public:
  ValueJudge(const Expectation& expected, Verdict& verdict)
      : expected_(expected), verdict_(verdict) {}

  void Compare(const Integers& exact, const Integers& got) {
    const auto wrong = std::ranges::mismatch(exact, got).in2;
    if (wrong == got.end()) return;
    verdict_.faults.push_back(
        {.symptom = Symptom::kNumber, .position = wrong - got.begin(), .got_integer = *wrong});
  }

  void Compare(const Exacts& exacts, const Buffer<double>& got) {
    // Without a branch, so that it vectorizes.
    int64_t wrong = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      const double exact = exacts.numbers[i];
      const bool is_same =
          exacts.either_zero ? exact == got[i] : OrderKey(exact) == OrderKey(got[i]);
      wrong += static_cast<int>(!is_same) &
               ~(static_cast<int>(std::isnan(exact)) & static_cast<int>(std::isnan(got[i])));
    }
    for (size_t i = 0; wrong > 0 && i < got.size(); ++i) {
      if (!exacts[i].Accepts(got[i])) AddFault(i, got[i], exacts[i]);
    }
  }

  void Compare(const Intervals& intervals, const Buffer<double>& got) {
    double worst = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      const Interval& interval = intervals[i];
      if (!interval.Accepts(got[i])) {
        AddFault(i, got[i], interval);
        continue;
      }
      if (interval.nan) unspecified_ = unspecified_ || interval.unspecified();
      const double error =
          interval.lo < interval.hi && interval.traits == 0 ? std::abs(got[i] - interval.exact) : 0;
      const double bound = std::max(interval.hi - interval.exact, interval.exact - interval.lo);
      if (error > worst * bound) worst = error / bound;
    }
    verdict_.worst_error = worst;
    zeros_pass_ = std::ranges::all_of(intervals, [](auto& x) { return x.lo <= 0 && x.hi >= 0; });
    if (zeros_pass_) {
      exact_is_zero_ = std::ranges::all_of(intervals, [](auto& x) { return x.exact == 0; });
    }
  }

  void Compare(const Normwise& normwise, const Buffer<double>& got) {
    const size_t length = normwise.row_length;
    size_t start = 0;
    for (const Normwise::Row& row : normwise.rows) {
      const std::span<const double> numbers(&got[start], length);
      if (row.rule == Normwise::Rule::kWithinRadius) {
        CompareRow(row, {&normwise.exact[start], length}, numbers, start);
      } else if (row.rule == Normwise::Rule::kUnspecified) {
        unspecified_ = true;
      } else {
        zeros_pass_ = false;
        if (std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
          AddFault(start, numbers[0], row.traits, /*special=*/true);
        }
      }
      start += length;
    }
  }

  bool proved_little() const { return unspecified_ || (zeros_pass_ && !exact_is_zero_); }

 private:
  void CompareRow(const Normwise::Row& row, std::span<const long double> exact,
                  std::span<const double> got, size_t start) {
    long double squared_errors = 0;
    long double squares = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      const long double error = Distance(got[i], exact[i]);
      squared_errors += error * error;
      squares += exact[i] * exact[i];
    }
    const long double limit = row.radius * row.radius;
    zeros_pass_ = zeros_pass_ && squares <= limit;
    exact_is_zero_ = exact_is_zero_ && squares == 0;
    if (squared_errors <= limit) {
      if (squared_errors == 0 || row.traits != 0) return;
      verdict_.worst_error =
          std::max(verdict_.worst_error, std::sqrt(static_cast<double>(squared_errors / limit)));
      return;
    }
    size_t worst = 0;
    for (size_t i = 1; i < got.size() && !std::isnan(got[worst]); ++i) {
      if (!(Distance(got[i], exact[i]) <= Distance(got[worst], exact[worst]))) worst = i;
    }
    AddFault(start + worst, got[worst], row.traits, /*special=*/false);
  }

  // An infinity stands for every number that rounds to it.
  long double Distance(double got, long double exact) const {
    if (!std::isinf(got)) return std::abs(got - exact);
    return std::max(0.0L, FormatOf(expected_.dtype).max - (got > 0 ? exact : -exact));
  }

  void AddFault(size_t position, double got, const Interval& interval) {
    const bool only_zero_sign = interval.Accepts(-got) && got == 0;
    const bool finite_is_right = interval.lo < kInf && interval.hi > -kInf;
    AddFault(position, got, interval.traits, only_zero_sign || !finite_is_right);
  }

  void AddFault(size_t position, double got, RowTraits traits, bool special) {
    Kind kind = special || !std::isfinite(got) ? Kind::kWrongSpecial : Kind::kWrongValue;
    if ((traits & kRangeTraits) != 0 && !(expected_.never_negative && got < 0)) kind = Kind::kRange;
    const Symptom symptom = SymptomOf(got);
    const bool seen = std::ranges::any_of(verdict_.faults, [&](const Fault& fault) {
      return fault.kind == kind && fault.traits == traits && fault.symptom == symptom;
    });
    if (seen) return;
    verdict_.faults.push_back({.kind = kind,
                               .traits = traits,
                               .symptom = symptom,
                               .position = static_cast<int64_t>(position),
                               .got = got});
  }

  const Expectation& expected_;
  Verdict& verdict_;
  bool unspecified_ = false;
  bool zeros_pass_ = true;
  bool exact_is_zero_ = true;
};

}  // namespace

void JudgeValues(const Expectation& expected, const std::byte* storage, const View& result,
                 Verdict& verdict) {
  if (result.numel() == 0) return;
  const View view = result.Permuted(expected.order);
  ValueJudge judge(expected, verdict);
  if (const auto* integers = std::get_if<Integers>(&expected.values)) {
    judge.Compare(*integers, ReadIntegers(storage, view));
  } else if (const auto* exacts = std::get_if<Exacts>(&expected.values)) {
    judge.Compare(*exacts, ReadFloats(storage, view));
  } else if (const auto* intervals = std::get_if<Intervals>(&expected.values)) {
    judge.Compare(*intervals, ReadFloats(storage, view));
  } else {
    judge.Compare(std::get<Normwise>(expected.values), ReadFloats(storage, view));
  }
  // The cast to a narrower `out` would drown the kernel's own error.
  if ((expected.traits & kNarrowerOut) != 0) verdict.worst_error = 0;
  if (judge.proved_little()) verdict.standing = Standing::kInconclusive;
}

}  // namespace atenfuzz
