// A fuzzer's input: a header that names the operator, dtype and size limit, and then the bytes that
// the family draws from. An input means the same case under any flags.
#pragma once

#include <cstdint>
#include <span>

#include "harness/ops/operator.h"

namespace atenfuzz {

inline constexpr int64_t kMaxDrawnElements = int64_t{1} << 25;
inline constexpr size_t kHeaderBytes = 7;
inline constexpr size_t kInputBytes = kHeaderBytes + Draw::kBytes;

struct InputHeader {
  const Operator* op;
  uint8_t dtype_choice;
  int64_t limit;  // From 1 to kMaxDrawnElements.

  // Now and then one that the operator need not take, or must not.
  DType dtype() const;
};

InputHeader ReadHeader(std::span<const uint8_t> input);
// `input` has at least kHeaderBytes.
void WriteHeader(const InputHeader& header, std::span<uint8_t> input);

// Total: any bytes, or none, are a case.
Case Decode(std::span<const uint8_t> input);

}  // namespace atenfuzz
