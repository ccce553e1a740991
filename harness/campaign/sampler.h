// Picks the few faults that are worth shrinking out of the many that a common bug causes.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "harness/triage/known.h"

namespace atenfuzz {

class Sampler {
 public:
  explicit Sampler(const Policy& policy) : policy_(policy) {}

  // A known fault, or one that explains itself, is taken once for each operator. Any other is taken
  // ever more rarely, and whenever it shows in a call that is plainer in some way than all before.
  bool Admit(const Case& call, DType dtype, const Fault& fault);

 private:
  // The operator, device, known finding, kind, causes, gist and dtype, less what does not matter.
  using Key =
      std::tuple<const Operator*, bool, const KnownFinding*, Kind, Traits, std::string, DType>;
  struct Outline {
    Traits structure;
    int log2_elements;
    size_t arguments;
  };
  struct History {
    uint64_t count = 0;
    std::vector<Outline> outlines;
  };

  const Policy& policy_;
  absl::flat_hash_map<Key, History> seen_;
};

}  // namespace atenfuzz
