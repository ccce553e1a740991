#include "harness/ops/rows.h"

#include <algorithm>

#include "harness/gen/shapes.h"

namespace atenfuzz {

std::optional<Dims> WrapDims(const Dims& dims, int rank) {
  Dims wrapped;
  for (const int64_t d : dims) {
    if (d < -rank || d >= rank) return std::nullopt;
    wrapped.push_back(d < 0 ? d + rank : d);
  }
  return wrapped;
}

bool HasRepeats(const Dims& dims) {
  return std::ranges::any_of(dims, [&](int64_t d) { return std::ranges::count(dims, d) > 1; });
}

Rows SplitIntoRows(const Dims& shape, const Dims& dims) {
  Rows rows = {.dims = dims};
  for (int d = 0; d < Rank(shape); ++d) {
    if (std::ranges::find(dims, d) != dims.end()) continue;
    rows.order.push_back(d);
    rows.count *= shape[d];
  }
  for (const int64_t d : dims) {
    rows.order.push_back(d);
    rows.length *= shape[d];
  }
  return rows;
}

std::optional<Rows> ReductionRows(const Dims& shape, const std::optional<Dims>& dim) {
  std::optional<Dims> dims = WrapDims(dim.value_or(Dims()), std::max(Rank(shape), 1));
  if (!dims || HasRepeats(*dims)) return std::nullopt;
  if (dims->empty() || shape.empty()) dims = Iota(Rank(shape));
  std::ranges::sort(*dims);
  return SplitIntoRows(shape, *dims);
}

Value DrawReductionDim(ByteSource bytes, int rank, bool invalid) {
  enum class Form : uint8_t { kOne, kSeveral, kNone, kEmpty };
  const auto form = bytes.Weighted<Form>(
      {{Form::kOne, 55}, {Form::kSeveral, 32}, {Form::kNone, 10}, {Form::kEmpty, 3}});
  const int choices = std::max(rank, 1);
  const int several = 1 + bytes.Below(choices);
  Dims dims = DrawDistinctDims(bytes, choices, form == Form::kSeveral ? several : 1);
  if (invalid) {
    SpoilDims(bytes, rank, /*may_repeat=*/true, dims);
    return dims;
  }
  if (form == Form::kNone) return None();
  if (form == Form::kOne) return dims[0];
  return form == Form::kEmpty ? Dims() : dims;
}

std::optional<Dims> AsDims(const Value& dim) {
  if (const auto* one = std::get_if<int64_t>(&dim)) return Dims{*one};
  if (const auto* several = std::get_if<Dims>(&dim)) return *several;
  return std::nullopt;
}

}  // namespace atenfuzz
