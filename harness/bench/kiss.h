// KissFFT as a yardstick for the transforms.
#pragma once

#include "harness/case/backend.h"
#include "harness/ops/workload.h"

namespace atenfuzz {

// The transforms of a contiguous call, unscaled, in the precision of its dtype, on one thread.
RepeatedCall PrepareKissFft(const Case& call, const Workload::Transform& transform);

}  // namespace atenfuzz
