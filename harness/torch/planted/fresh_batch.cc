#include "harness/torch/planted/vocabulary.h"

namespace planted {

std::vector<Fault> FreshBatch() { return {}; }

}  // namespace planted
