#include "harness/case/elements.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace atenfuzz {
namespace {

struct Half {
  uint16_t bits;

  // Scaling by the difference of the exponent biases handles subnormals too.
  static Half From(double x) {
    const auto rounded = static_cast<float>(RoundAsCast(x, kHalf));
    const uint32_t sign = (std::bit_cast<uint32_t>(rounded) >> 16) & 0x8000;
    const uint32_t scaled = std::bit_cast<uint32_t>(std::abs(rounded) * 0x1p-112F) >> 13;
    return {static_cast<uint16_t>(sign | (scaled & 0x7fff))};
  }
  explicit operator double() const {
    const uint32_t magnitude = (bits & 0x7fffU) << 13;
    const float value = (bits & 0x7c00) == 0x7c00 ? std::bit_cast<float>(magnitude | 0x7f800000)
                                                  : std::bit_cast<float>(magnitude) * 0x1p112F;
    return std::bit_cast<float>(std::bit_cast<uint32_t>(value) | ((bits & 0x8000U) << 16));
  }
};

struct BrainHalf {
  uint16_t bits;

  static BrainHalf From(double x) {
    const auto rounded = static_cast<float>(RoundAsCast(x, kBrainHalf));
    return {static_cast<uint16_t>(std::bit_cast<uint32_t>(rounded) >> 16)};
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

template <typename Stored, typename Number>
Number Load(const std::byte* storage, int64_t index) {
  Stored stored;
  std::memcpy(&stored, storage + (index * sizeof(Stored)), sizeof(Stored));
  return static_cast<Number>(stored);
}

template <typename Stored, typename Number>
Buffer<Number> Read(const std::byte* storage, const View& view) {
  const int parts = ComponentCount(view.dtype);
  Buffer<Number> numbers(view.numel() * parts);
  Number* next = numbers.data();
  ForEachRun(view.shape, view.strides, view.offset, [&](int64_t cell, int64_t n, int64_t stride) {
    if (stride == 1) {
      for (int64_t i = 0; i < n * parts; ++i) {
        next[i] = Load<Stored, Number>(storage, (cell * parts) + i);
      }
    } else {
      for (int part = 0; part < parts; ++part) {
        for (int64_t i = 0; i < n; ++i) {
          next[(i * parts) + part] =
              Load<Stored, Number>(storage, ((cell + (i * stride)) * parts) + part);
        }
      }
    }
    next += n * parts;
  });
  return numbers;
}

template <typename Stored, typename Number, typename Convert>
Bytes Encode(std::span<const Number> numbers, Convert convert) {
  Bytes bytes(numbers.size() * sizeof(Stored));
  std::byte* next = bytes.data();
  for (const Number number : numbers) {
    const auto stored = static_cast<Stored>(convert(number));
    std::memcpy(next, &stored, sizeof(Stored));
    next += sizeof(Stored);
  }
  return bytes;
}

Buffer<int64_t> ReadStoredIntegers(const std::byte* storage, const View& view) {
  switch (view.dtype) {
    case DType::kInt8:
      return Read<int8_t, int64_t>(storage, view);
    case DType::kInt16:
      return Read<int16_t, int64_t>(storage, view);
    case DType::kInt32:
      return Read<int32_t, int64_t>(storage, view);
    case DType::kInt64:
      return Read<int64_t, int64_t>(storage, view);
    default:
      return Read<uint8_t, int64_t>(storage, view);
  }
}

Buffer<double> ReadStoredFloats(const std::byte* storage, const View& view) {
  switch (ComponentOf(view.dtype)) {
    case DType::kFloat16:
      return Read<Half, double>(storage, view);
    case DType::kBFloat16:
      return Read<BrainHalf, double>(storage, view);
    case DType::kFloat32:
      return Read<float, double>(storage, view);
    default:
      return Read<double, double>(storage, view);
  }
}

}  // namespace

Buffer<int64_t> ReadIntegers(const std::byte* storage, const View& view) {
  Buffer<int64_t> numbers = ReadStoredIntegers(storage, view);
  if (view.neg) {
    for (int64_t& x : numbers) {
      x = Wrap(static_cast<int64_t>(0 - static_cast<uint64_t>(x)), view.dtype);
    }
  }
  return numbers;
}

Buffer<double> ReadFloats(const std::byte* storage, const View& view) {
  if (IsIntegral(view.dtype)) {
    const Buffer<int64_t> integers = ReadIntegers(storage, view);
    return {integers.begin(), integers.end()};
  }
  Buffer<double> numbers = ReadStoredFloats(storage, view);
  if (view.neg) {
    for (double& x : numbers) x = -x;
  }
  if (view.conj && IsComplex(view.dtype)) {
    for (size_t i = 1; i < numbers.size(); i += 2) numbers[i] = -numbers[i];
  }
  return numbers;
}

Bytes EncodeFloats(std::span<const double> numbers, DType dtype) {
  switch (ComponentOf(dtype)) {
    case DType::kFloat16:
      return Encode<Half>(numbers, [](double x) { return Half::From(x); });
    case DType::kBFloat16:
      return Encode<BrainHalf>(numbers, [](double x) { return BrainHalf::From(x); });
    case DType::kFloat32:
      return Encode<float>(numbers, std::identity());
    default:
      return Encode<double>(numbers, std::identity());
  }
}

Bytes EncodeIntegers(std::span<const int64_t> numbers, DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return Encode<uint8_t>(numbers, [](int64_t x) { return x != 0; });
    case DType::kInt16:
      return Encode<int16_t>(numbers, std::identity());
    case DType::kInt32:
      return Encode<int32_t>(numbers, std::identity());
    case DType::kInt64:
      return Encode<int64_t>(numbers, std::identity());
    default:
      return Encode<uint8_t>(numbers, std::identity());
  }
}

}  // namespace atenfuzz
