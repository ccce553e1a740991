#include "harness/case/view.h"

#include <algorithm>
#include <vector>

namespace atenfuzz {
namespace {

// Whether each stride steps over all that the smaller ones span.
bool HasNestedStrides(const View& view) {
  Dims order = Iota(view.rank());
  std::ranges::sort(order, {}, [&](int64_t d) { return view.strides[d]; });
  int64_t span = 1;
  for (const int64_t d : order) {
    if (view.shape[d] == 1) continue;
    if (view.strides[d] < span) return false;
    span += (view.shape[d] - 1) * view.strides[d];
  }
  return true;
}

}  // namespace

bool View::IsContiguous() const {
  int64_t stride = 1;
  bool dense = true;
  for (int d = rank() - 1; d >= 0; --d) {
    dense = dense && (shape[d] == 1 || strides[d] == stride);
    stride *= shape[d];
  }
  return dense || stride == 0;
}

bool View::IsExpanded() const {
  for (int d = 0; d < rank(); ++d) {
    if (shape[d] > 1 && strides[d] == 0) return numel() > 0;
  }
  return false;
}

bool View::OverlapsItself() const {
  if (IsContiguous() || HasNestedStrides(*this)) return false;
  std::vector<bool> seen(Extent(shape, strides));
  bool overlaps = false;
  ForEachCell(shape, strides, 0, [&](int64_t cell) {
    overlaps = overlaps || seen[cell];
    seen[cell] = true;
  });
  return overlaps;
}

View View::Permuted(const Dims& order) const {
  return {dtype, Permute(shape, order), Permute(strides, order), offset, conj, neg};
}

View View::BroadcastTo(const Dims& to) const {
  View view = {dtype, to, Dims(to.size(), 0), offset, conj, neg};
  for (int d = 0; d < rank(); ++d) {
    if (shape[d] != 1) view.strides[view.rank() - rank() + d] = strides[d];
  }
  return view;
}

}  // namespace atenfuzz
