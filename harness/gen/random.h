// A generator that costs nothing to seed, and gives the same numbers in every process: Abseil's
// are salted for each process, and the standard library's good ones take microseconds to seed.
#pragma once

#include <cstdint>

namespace atenfuzz {

// SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // From 0 to count - 1, for a count under 2^32.
  int64_t Below(int64_t count) { return static_cast<int64_t>(((Next() >> 32) * count) >> 32); }

  // In [-1, 1).
  double Signed() { return static_cast<double>(static_cast<int64_t>(Next())) * 0x1p-63; }

 private:
  uint64_t state_;
};

}  // namespace atenfuzz
