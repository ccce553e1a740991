#include "harness/gen/draw.h"

#include <utility>

#include "harness/gen/layouts.h"
#include "harness/gen/random.h"
#include "harness/gen/shapes.h"
#include "harness/gen/values.h"

namespace atenfuzz {
namespace {

// ATen splits work among threads only past this many elements.
constexpr int64_t kParallelGrain = 32768;

}  // namespace

Draw::Draw(ByteSource body, std::string op, DType dtype, int64_t limit)
    : call{.op = std::move(op)},
      arguments({}),
      dtype_(dtype),
      limit_(limit),
      seed_(body.Bits(kSeedBytes)),
      invalid_(body.Percent(4)),
      shape_({}),
      tensors_({}) {
  const int threads = body.Weighted<int>({{1, 50}, {2, 30}, {3, 20}});
  if (limit > kParallelGrain) call.threads = threads;
  shape_ = body.Section(kShapeBytes);
  arguments = body.Section(kArgumentBytes);
  tensors_ = body;
  call.args.reserve(4);
  call.tensors.reserve(3);
  call.storages.reserve(3);
}

Dims Draw::Shape(int min_rank, int64_t limit) const {
  return DrawShape(shape_, min_rank, std::min(limit, limit_));
}

Value Draw::Number(Category category, DType near) {
  return DrawNumber(arguments.Section(6), category, near);
}

TensorRef Draw::Input(DType dtype, const Dims& shape, std::span<const double> edges) {
  return AddTensor(dtype, shape, /*writable=*/false, edges);
}

TensorRef Draw::Writable(DType dtype, const Dims& shape, std::span<const double> edges) {
  return AddTensor(dtype, shape, /*writable=*/true, edges);
}

TensorRef Draw::AddTensor(DType dtype, const Dims& shape, bool writable,
                          std::span<const double> edges) {
  const View view = DrawLayout(tensors_.Section(kLayoutBytes), dtype, shape, writable);
  seed_ = Random(seed_).Next();
  return call.AddTensor(
      view, DrawPattern(tensors_.Section(kValueBytes), seed_, dtype, view.cells(), edges));
}

TensorRef Draw::Alias(TensorRef of) {
  const Tensor& owner = call.tensor(of);
  View view = owner;
  const int change = arguments.Below(3);
  if (change == 1 && view.offset > 0) --view.offset;
  if (change == 2) {
    for (int d = 1; d < view.rank(); ++d) {
      if (view.shape[d] == view.shape[0]) std::swap(view.strides[d], view.strides[0]);
    }
    view.conj = IsComplex(view.dtype) && !view.conj;
  }
  return call.AddView(view, owner.storage);
}

void Draw::Pass(const char* name, Value value) {
  by_name_ = arguments.Percent(40) || by_name_;
  if (by_name_) {
    call.kwargs.push_back({name, std::move(value)});
  } else {
    call.args.push_back(std::move(value));
  }
}

}  // namespace atenfuzz
