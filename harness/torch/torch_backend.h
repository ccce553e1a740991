// LibTorch as a backend. No exception and no LibTorch type comes through this header.
#pragma once

#include <memory>

#include "harness/case/backend.h"

namespace atenfuzz {

// Make it in the process that will run cases: see environment.h. A fault that leaves a device
// unusable aborts the process.
std::unique_ptr<Backend> MakeTorchBackend();

}  // namespace atenfuzz
