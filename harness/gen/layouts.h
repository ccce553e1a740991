// Where a tensor's elements lie in its storage.
#pragma once

#include "harness/case/view.h"
#include "harness/gen/byte_source.h"

namespace atenfuzz {

// Transposed, channels-last, sliced, padded, offset, conjugate or negative, or several at once.
// Unless it must be `writable`, a view may also be expanded, or overlap like sliding windows.
View DrawLayout(ByteSource bytes, DType dtype, const Dims& shape, bool writable);

}  // namespace atenfuzz
