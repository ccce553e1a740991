#include "harness/ops/promotion.h"

#include <algorithm>
#include <optional>

#include "harness/oracle/expectation.h"

namespace atenfuzz {
namespace {

// The narrowest dtype that holds both. An integer counts as held by any floating-point dtype.
DType Promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == DType::kUInt8 && b == DType::kInt8) return DType::kInt16;
  if (IsIntegral(a)) return b;
  const auto [narrow, wide] = std::minmax({ComponentOf(a), ComponentOf(b)});
  const DType real = narrow == DType::kFloat16 && wide == DType::kBFloat16 ? DType::kFloat32 : wide;
  return IsComplex(b) ? ComplexOf(real) : real;
}

DType DTypeOfNumber(const Value& number) {
  constexpr DType kByCategory[] = {DType::kBool, DType::kInt64, DType::kFloat32, DType::kComplex64};
  return kByCategory[static_cast<int>(CategoryOf(number))];
}

}  // namespace

DType ResultType(const Case& call, std::initializer_list<const Value*> operands) {
  std::optional<DType> by_rank[3];  // Numbers, 0-d tensors, other tensors.
  for (const Value* operand : operands) {
    const auto* ref = std::get_if<TensorRef>(operand);
    const DType dtype = ref != nullptr ? call.tensor(*ref).dtype : DTypeOfNumber(*operand);
    auto& slot = by_rank[ref == nullptr ? 0 : 1 + std::min(call.tensor(*ref).rank(), 1)];
    slot = Promote(slot.value_or(dtype), dtype);
  }
  DType result = DType::kBool;
  for (const std::optional<DType>& higher : by_rank) {
    if (!higher) continue;
    if (CategoryOf(result) <= CategoryOf(*higher)) {
      result = *higher;
    } else if (!IsIntegral(*higher)) {
      result = ComplexOf(*higher);
    }
  }
  return result;
}

Buffer<double> CastFloats(const Case& call, const View& view, int storage, DType to) {
  const FloatFormat& format = FormatOf(to);
  Buffer<double> numbers;
  if (IsIntegral(view.dtype)) {
    const Buffer<int64_t> integers = call.Integers(view, storage);
    numbers.resize(integers.size());
    std::ranges::transform(integers, numbers.begin(),
                           [&](int64_t x) { return CastInteger(x, format); });
  } else {
    numbers = call.Floats(view, storage);
    if (ComponentOf(view.dtype) != ComponentOf(to)) {
      if (format.digits < kSingle.digits) RoundAll(numbers, kSingle);
      RoundAll(numbers, format);
    }
  }
  if (IsComplex(to) && !IsComplex(view.dtype)) return Interleaved(numbers, 0.0);
  return numbers;
}

}  // namespace atenfuzz
