#include "harness/bench/kiss.h"

#include <benchmark/benchmark.h>

#include "harness/ops/promotion.h"

namespace atenfuzz {
namespace {

template <typename Real>
RepeatedCall Prepare(const Case& call, const Workload::Transform& transform) {
  const Tensor& input = call.tensors[0];
  const Buffer<double> parts = CastFloats(call, input, input.storage, ComplexOf(input.dtype));
  std::vector<std::complex<Real>> signals(input.numel());
  for (size_t i = 0; i < signals.size(); ++i)
    signals[i] = std::complex<double>(parts[2 * i], parts[(2 * i) + 1]);
  const int64_t length =
      Numel(Dims(input.shape.end() - Rank(transform.lengths), input.shape.end()));
  return [=, work = std::vector<std::complex<Real>>()](int64_t times) mutable {
    for (; times > 0; --times) {
      for (auto signal = signals.begin(); signal != signals.end(); signal += length) {
        work.assign(signal, signal + length);
        refs::Transform(work, transform.lengths, transform.form, transform.direction);
        benchmark::DoNotOptimize(work.data());
      }
    }
    return absl::OkStatus();
  };
}

}  // namespace

RepeatedCall PrepareKissFft(const Case& call, const Workload::Transform& transform) {
  return ComponentOf(call.tensors[0].dtype) == DType::kFloat64 ? Prepare<double>(call, transform)
                                                               : Prepare<float>(call, transform);
}

}  // namespace atenfuzz
