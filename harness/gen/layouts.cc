#include "harness/gen/layouts.h"

#include <algorithm>

namespace atenfuzz {
namespace {

// Gaps multiply a storage's size, so the largest tensors go without.
constexpr int64_t kLargestWithGaps = int64_t{1} << 22;

// The dimensions from the outermost in memory to the innermost.
Dims DrawMemoryOrder(ByteSource bytes, int rank) {
  enum class Order : uint8_t { kRowMajor, kColumnMajor, kChannelsLast, kAny };
  Dims order = Iota(rank);
  switch (bytes.Weighted<Order>({{Order::kRowMajor, 40},
                                 {Order::kColumnMajor, 15},
                                 {Order::kChannelsLast, 15},
                                 {Order::kAny, 30}})) {
    case Order::kRowMajor:
      break;
    case Order::kColumnMajor:
      std::ranges::reverse(order);
      break;
    case Order::kChannelsLast:
      if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
      break;
    case Order::kAny:
      bytes.Shuffle(order);
      break;
  }
  return order;
}

Dims DrawStrides(ByteSource& bytes, const Dims& shape, bool writable) {
  const int rank = Rank(shape);
  const auto some_dim = [&](int percent) {
    const int d = bytes.Below(rank);
    return bytes.Percent(percent) ? d : -1;
  };
  const Dims order = DrawMemoryOrder(bytes.Section(8), rank);
  const bool gaps = Numel(shape) <= kLargestWithGaps;
  const int sliced = some_dim(gaps ? 35 : 0);
  const int padded = some_dim(gaps ? 25 : 0);
  const int windowed = some_dim(writable ? 0 : 4);
  const uint64_t some_dims = bytes.Bits(1);
  const uint64_t expanded = bytes.Percent(writable ? 0 : 18) ? some_dims : 0;
  const int gap = 1 + bytes.Below(3);
  const bool odd_unit_strides = bytes.Percent(20);

  Dims strides(rank);
  int64_t stride = 1;
  for (int i = rank - 1; i >= 0; --i) {
    const int64_t d = order[i];
    if (d == sliced) stride *= 1 + gap;
    if (((expanded >> d) & 1) != 0) continue;
    strides[d] = shape[d] == 1 && odd_unit_strides ? (7 * gap) - 7 : stride;
    if (d != windowed) stride *= std::max<int64_t>(shape[d], 1) + (d == padded ? gap : 0);
  }
  return strides;
}

}  // namespace

View DrawLayout(ByteSource bytes, DType dtype, const Dims& shape, bool writable) {
  View view = {.dtype = dtype, .shape = shape};
  view.conj = bytes.Percent(15) && IsComplex(dtype);
  view.neg = bytes.Percent(4) && dtype != DType::kBool;
  view.offset = bytes.Weighted<int64_t>({{0, 75}, {1, 10}, {2, 3}, {3, 4}, {8, 3}, {17, 5}});
  view.strides = bytes.Percent(50) ? DrawStrides(bytes, shape, writable) : ContiguousStrides(shape);
  return view;
}

}  // namespace atenfuzz
