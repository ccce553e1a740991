// The memory of the tensors that a checked call makes on the CPU. It starts as NaN, so that an
// element that is never written cannot be right by luck, and has a guard on each side.
#pragma once

#include <c10/core/Storage.h>

namespace atenfuzz {

// While one exists, LibTorch allocates this way.
class GuardedAllocation {
 public:
  GuardedAllocation();
  GuardedAllocation(const GuardedAllocation&) = delete;
  GuardedAllocation& operator=(const GuardedAllocation&) = delete;
  ~GuardedAllocation();

  // Whether a guard was overwritten: of a block that has been freed since this was made, or of the
  // block that `result` lies in.
  bool FoundOverrun(const c10::Storage& result) const;

 private:
  c10::Allocator* usual_;
};

}  // namespace atenfuzz
