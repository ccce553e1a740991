// Choices made from a fuzzer's bytes. Past the end every byte is 0, and 0 is always the plainest
// choice, so any input decodes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

namespace atenfuzz {

class ByteSource {
 public:
  explicit ByteSource(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  // The next `size` bytes as a source of their own. However many of them are used, later choices
  // stay where they are.
  ByteSource Section(size_t size) {
    const std::span<const uint8_t> section = bytes_.first(std::min(size, bytes_.size()));
    bytes_ = bytes_.subspan(section.size());
    return ByteSource(section);
  }

  // Little-endian, of up to 8 bytes.
  uint64_t Bits(int byte_count) {
    uint64_t bits = 0;
    int shift = 0;
    for (const uint8_t byte : Section(byte_count).bytes_) {
      bits |= uint64_t{byte} << std::exchange(shift, shift + 8);
    }
    return bits;
  }

  // From 0 to count - 1, in one byte: `count` is at most 256.
  int Below(int count) { return static_cast<int>((Bits(1) * count) >> 8); }

  // From `low` to `high`, in three bytes.
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>((Bits(3) * (high - low + 1)) >> 24);
  }

  bool Percent(int share) { return Below(100) >= 100 - share; }

  template <typename T>
  T Pick(std::initializer_list<T> options) {
    return options.begin()[Below(static_cast<int>(options.size()))];
  }

  // Each option comes with its share in percent.
  template <typename T>
  T Weighted(std::initializer_list<std::pair<T, int>> options) {
    int roll = Below(100);
    for (const auto& [option, share] : options) {
      roll -= share;
      if (roll < 0) return option;
    }
    return options.begin()->first;
  }

  template <typename Range>
  void Shuffle(Range& range) {
    const int size = static_cast<int>(range.size());
    for (int i = 0; i + 1 < size; ++i) std::swap(range[i], range[i + Below(size - i)]);
  }

 private:
  std::span<const uint8_t> bytes_;
};

}  // namespace atenfuzz
