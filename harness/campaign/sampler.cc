#include "harness/campaign/sampler.h"

#include <algorithm>
#include <bit>

#include "harness/triage/signature.h"

namespace atenfuzz {

bool Sampler::Admit(const Case& call, DType dtype, const Fault& fault) {
  const Operator* op = FindOperator(call.op);
  const bool on_cpu = call.device == "cpu";
  if (const KnownFinding* known = policy_.Match(call, dtype, fault)) {
    return seen_.try_emplace({op, on_cpu, known, {}, {}, {}, {}}).second;
  }
  if (IsSelfExplanatory(fault)) {
    return seen_.try_emplace({op, on_cpu, nullptr, fault.kind, Causes(fault), Gist(fault), {}})
        .second;
  }
  History& history = seen_[{op, on_cpu, nullptr, fault.kind, {}, Gist(fault), dtype}];
  ++history.count;
  const bool is_power_of_four =
      std::has_single_bit(history.count) && std::countr_zero(history.count) % 2 == 0;
  const Traits structure = fault.traits & kStructuralTraits;
  const auto is_part_of_this = [&](Traits earlier) { return (earlier & ~structure) == 0; };
  if (std::ranges::any_of(history.structures, is_part_of_this)) return is_power_of_four;
  history.structures.push_back(structure);
  return true;
}

}  // namespace atenfuzz
