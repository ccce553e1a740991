// Between the bytes of a storage and numbers. A complex element is two numbers in a row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "harness/case/view.h"

namespace atenfuzz {

// Leaves new elements as it finds them: buffers here are written in full before they are read.
template <typename T>
struct UninitializedAllocator : std::allocator<T> {
  template <typename U, typename... Args>
  void construct(U* place, Args&&... args) {  // NOLINT(readability-identifier-naming)
    if constexpr (sizeof...(Args) == 0) {
      ::new (place) U;
    } else {
      ::new (place) U(std::forward<Args>(args)...);
    }
  }
};

template <typename T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

using Bytes = Buffer<std::byte>;

// A view's values in row-major order, with its conjugate and negative bits applied. Exact, but for
// an int64 beyond 2^53.
Buffer<double> ReadFloats(const std::byte* storage, const View& view);

// The same for a view of an integral dtype.
Buffer<int64_t> ReadIntegers(const std::byte* storage, const View& view);

// Rounds each number to a floating-point or complex dtype, as LibTorch's casts do.
Bytes EncodeFloats(std::span<const double> numbers, DType dtype);

// Wraps each number to an integral dtype.
Bytes EncodeIntegers(std::span<const int64_t> numbers, DType dtype);

}  // namespace atenfuzz
