#include "harness/engine/schedule.h"

#include <algorithm>
#include <cmath>

namespace atenfuzz {
namespace {

// Long enough to keep an operator's code in the caches.
constexpr double kSliceSeconds = 0.002;
constexpr double kRewardFactor = 4;
// A reward lasts until the run is this much older.
constexpr double kRewardedShareOfRun = 0.1;
// A case is not drawn so large that it would be most of the run so far.
constexpr double kElementsPerSecondOfRun = 1 << 17;

// Most faults show within a few vector widths; the rest need blocking, threads or a long sum.
constexpr struct {
  int64_t least;
  int64_t most;
  double weight;
} kSizeClasses[] = {
    {8, 256, 70}, {257, 4096, 15}, {4097, 1 << 17, 10}, {(1 << 17) + 1, kMaxDrawnElements, 5}};

}  // namespace

Schedule::Schedule(const Scope& scope, double now) : started_at_(now), slice_started_at_(now) {
  for (const Operator* op : scope.ops) {
    // Operators of a family share much of their code.
    const auto siblings = std::ranges::count(scope.ops, op->family, &Operator::family);
    shares_.push_back({op, 1 / std::sqrt(static_cast<double>(siblings))});
  }
  for (const auto& [least, most, weight] : kSizeClasses) {
    if (least > scope.max_elements && !classes_.empty()) break;
    classes_.push_back({.least = std::min(least, scope.max_elements),
                        .most = std::min(most, scope.max_elements),
                        .weight = weight,
                        .spent_by_op = std::vector<double>(shares_.size())});
  }
}

void Schedule::Reward(const Operator& op) {
  const auto share = std::ranges::find(shares_, &op, &Share::op);
  if (share != shares_.end()) share->rewarded_at = elapsed_;
}

void Schedule::StartSlice(Random& random) {
  class_ = std::ranges::min_element(classes_, {}, &SizeClass::spent) - classes_.begin();
  // Among equals, as at the start, each fuzzer takes another.
  const std::vector<double>& spent = classes_[class_].spent_by_op;
  op_ = random.Below(std::ssize(spent));
  for (size_t i = 0; i < spent.size(); ++i) {
    if (spent[i] < spent[op_]) op_ = i;
  }
}

Schedule::Turn Schedule::Next(double now, Random& random) {
  if (const double seconds = now - slice_started_at_; seconds >= kSliceSeconds) {
    const Share& share = shares_[op_];
    const bool rewarded = share.rewarded_at >= elapsed_ * (1 - kRewardedShareOfRun);
    classes_[class_].spent += seconds / classes_[class_].weight;
    classes_[class_].spent_by_op[op_] += seconds / (share.weight * (rewarded ? kRewardFactor : 1));
    slice_started_at_ = now;
    elapsed_ = now - started_at_;
    StartSlice(random);
  }
  const SizeClass& sizes = classes_[class_];
  const auto least = static_cast<double>(sizes.least);
  const double most = std::clamp(std::max(elapsed_, 1.0) * kElementsPerSecondOfRun, least,
                                 static_cast<double>(sizes.most));
  // Among small cases a call costs more than its elements, so each size is as likely as any other.
  // Among large ones, each doubling is.
  const double share = std::abs(random.Signed());
  const double limit = class_ == 0 ? least + ((most + 1 - least) * share)
                                   : least * std::exp2(std::log2((most + 1) / least) * share);
  return {shares_[op_].op, std::min(static_cast<int64_t>(limit), sizes.most)};
}

}  // namespace atenfuzz
