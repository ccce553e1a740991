// A strided view of a storage: everything about a tensor but its values.
#pragma once

#include <cstdint>

#include "harness/case/dims.h"
#include "harness/case/dtype.h"

namespace atenfuzz {

struct View {
  DType dtype = DType::kFloat32;
  Dims shape;
  Dims strides;
  int64_t offset = 0;
  bool conj = false;
  bool neg = false;

  static View Contiguous(DType dtype, const Dims& shape) {
    return {.dtype = dtype, .shape = shape, .strides = ContiguousStrides(shape)};
  }

  int rank() const { return Rank(shape); }
  int64_t numel() const { return Numel(shape); }
  // The size of the smallest storage that holds the view.
  int64_t cells() const { return offset + Extent(shape, strides); }

  // As LibTorch has it: the stride of a dimension of size one does not count.
  bool IsContiguous() const;
  // Whether a dimension repeats one cell, as `expand` makes it.
  bool IsExpanded() const;
  // Whether two elements are the same cell.
  bool OverlapsItself() const;

  View Permuted(const Dims& order) const;
  // `to` must be a shape that this view broadcasts to.
  View BroadcastTo(const Dims& to) const;

  bool operator==(const View&) const = default;
};

}  // namespace atenfuzz
