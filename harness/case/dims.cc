#include "harness/case/dims.h"

#include <algorithm>
#include <numeric>

namespace atenfuzz {

bool FitsIn(const Dims& shape, int64_t limit) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count)) return false;
  }
  return count <= limit;
}

Dims ContiguousStrides(const Dims& shape) {
  Dims strides(shape.size());
  int64_t stride = 1;
  for (int d = Rank(shape) - 1; d >= 0; --d) {
    strides[d] = stride;
    stride *= std::max<int64_t>(shape[d], 1);
  }
  return strides;
}

int64_t Extent(const Dims& shape, const Dims& strides) {
  int64_t extent = 1;
  for (int d = 0; d < Rank(shape); ++d) {
    if (shape[d] == 0) return 0;
    extent += (shape[d] - 1) * strides[d];
  }
  return extent;
}

std::optional<Dims> BroadcastShapes(const Dims& a, const Dims& b) {
  Dims shape = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  for (int d = 0; d < Rank(shorter); ++d) {
    int64_t& size = shape[shape.size() - shorter.size() + d];
    if (size == 1) {
      size = shorter[d];
    } else if (shorter[d] != 1 && shorter[d] != size) {
      return std::nullopt;
    }
  }
  return shape;
}

Dims Iota(int count) {
  Dims values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

Dims Permute(const Dims& values, const Dims& order) {
  Dims permuted(order.size());
  for (int i = 0; i < Rank(order); ++i) permuted[i] = values[order[i]];
  return permuted;
}

}  // namespace atenfuzz
