#include "harness/torch/planted/call.h"

#include <numeric>

namespace planted {

c10::IValue Call::Get(const std::string& name) const {
  const std::optional<int> index = op_.schema().argumentIndexWithName(name);
  return index ? arguments_[*index] : c10::IValue();
}

void Call::Set(const std::string& name, c10::IValue value) {
  if (const std::optional<int> index = op_.schema().argumentIndexWithName(name))
    arguments_[*index] = std::move(value);
}

at::Tensor Call::Tensor(const std::string& name) const {
  const c10::IValue value = Get(name);
  return value.isTensor() ? value.toTensor() : at::Tensor();
}

double Call::Number(const std::string& name, double fallback) const {
  const c10::IValue value = Get(name);
  return value.isScalar() ? value.toScalar().toComplexDouble().real() : fallback;
}

std::vector<int64_t> Call::Dims() const {
  const c10::IValue dim = Get("dim");
  const int64_t rank = Tensor().dim();
  std::vector<int64_t> dims;
  if (dim.isInt()) dims = {dim.toInt()};
  if (dim.isList()) dims = dim.toIntVector();
  if (dims.empty()) {
    dims.resize(rank);
    std::iota(dims.begin(), dims.end(), 0);
  }
  for (int64_t& d : dims) d += d < 0 ? rank : 0;
  std::erase_if(dims, [&](int64_t d) { return d < 0 || d >= rank; });
  return dims;
}

at::Tensor& Call::Result() {
  if (!result_.defined()) {
    torch::jit::Stack stack = arguments_;
    op_.callBoxed(stack);
    result_ = stack.back().toTensor();
  }
  return result_;
}

}  // namespace planted
