// Shapes and strides, and walking over the cells that they describe.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"

namespace atenfuzz {

// The limits of a case. The fuzzer stays well inside them.
inline constexpr int kMaxRank = 16;
inline constexpr int64_t kMaxElements = int64_t{1} << 26;
inline constexpr int64_t kMaxStorageCells = int64_t{1} << 28;

using Dims = absl::InlinedVector<int64_t, 8>;

inline int Rank(const Dims& shape) { return static_cast<int>(shape.size()); }

inline int64_t Numel(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

// Whether the sizes that are not zero multiply to at most `limit`. Safe from overflow.
bool FitsIn(const Dims& shape, int64_t limit);

Dims ContiguousStrides(const Dims& shape);

// The number of cells from a view's first element to its last; 0 if it is empty.
int64_t Extent(const Dims& shape, const Dims& strides);

std::optional<Dims> BroadcastShapes(const Dims& a, const Dims& b);

// 0, 1, ..., count - 1.
Dims Iota(int count);

// values[order[0]], values[order[1]], ...
Dims Permute(const Dims& values, const Dims& order);

// Calls run(first_cell, count, stride) for runs of cells that make up a view in row-major order.
template <typename Run>
void ForEachRun(const Dims& shape, const Dims& strides, int64_t offset, Run run) {
  // Dimensions that continue one another are merged, so that a dense view is one run.
  int64_t sizes[kMaxRank] = {1};
  int64_t steps[kMaxRank] = {1};
  int rank = 0;
  for (int d = Rank(shape) - 1; d >= 0; --d) {
    if (shape[d] == 0) return;
    if (shape[d] == 1) continue;
    if (rank > 0 && strides[d] == sizes[rank - 1] * steps[rank - 1]) {
      sizes[rank - 1] *= shape[d];
    } else {
      sizes[rank] = shape[d];
      steps[rank++] = strides[d];
    }
  }
  int64_t index[kMaxRank] = {};
  while (true) {
    run(offset, sizes[0], steps[0]);
    int d = 1;
    for (; d < rank && ++index[d] == sizes[d]; ++d) {
      offset -= steps[d] * (sizes[d] - 1);
      index[d] = 0;
    }
    if (d >= rank) return;
    offset += steps[d];
  }
}

template <typename Visit>
void ForEachCell(const Dims& shape, const Dims& strides, int64_t offset, Visit visit) {
  ForEachRun(shape, strides, offset, [&](int64_t cell, int64_t count, int64_t stride) {
    for (int64_t i = 0; i < count; ++i) visit(cell + (i * stride));
  });
}

}  // namespace atenfuzz
