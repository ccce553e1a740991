// Shapes, and choices of dimensions.
#pragma once

#include <cstdint>

#include "harness/case/dims.h"
#include "harness/gen/byte_source.h"

namespace atenfuzz {

inline constexpr int kMaxDrawnRank = 8;

// Of at most `limit` elements, and usually of more than a quarter of that.
Dims DrawShape(ByteSource bytes, int min_rank, int64_t limit);

// A shape that broadcasts to `shape`.
Dims DrawBroadcastable(ByteSource& bytes, const Dims& shape);

// `count` different dimensions of a tensor, in any order, some counted from the end.
Dims DrawDistinctDims(ByteSource& bytes, int rank, int count);

// Makes a list of dimensions invalid: one is out of range or, if `may_repeat`, repeated.
void SpoilDims(ByteSource& bytes, int rank, bool may_repeat, Dims& dims);

}  // namespace atenfuzz
