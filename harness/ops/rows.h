// Operators that work along some dimensions see a tensor as rows: one for each index of the others.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/gen/draw.h"

namespace atenfuzz {

// Counts dimensions from the start. Gives nothing if one is out of range.
std::optional<Dims> WrapDims(const Dims& dims, int rank);

bool HasRepeats(const Dims& dims);

struct Rows {
  Dims dims;   // Those that a row runs along.
  Dims order;  // The other dimensions, and then `dims`. Permuted so, a tensor is row after row.
  int64_t count = 1;
  int64_t length = 1;
};

// `dims` are wrapped and distinct.
Rows SplitIntoRows(const Dims& shape, const Dims& dims);

// For a reduction's `dim`: none or an empty list means all, and a 0-d tensor counts as having one.
// Gives nothing if the argument is invalid.
std::optional<Rows> ReductionRows(const Dims& shape, const std::optional<Dims>& dim);

// A reduction's `dim`: None, one, several or an empty list.
Value DrawReductionDim(ByteSource bytes, int rank, bool invalid);

// What a `dim` that DrawReductionDim gave stands for.
std::optional<Dims> AsDims(const Value& dim);

}  // namespace atenfuzz
