#include "harness/torch/adapters.h"

#include <ATen/ops/div.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <torch/csrc/jit/frontend/function_schema_parser.h>

namespace atenfuzz {
namespace {

// LibTorch's own nn::functional::normalize takes one dim only, and another route to the norm.
void Normalize(torch::jit::Stack& stack) {
  const at::Tensor input = stack[0].toTensor();
  const auto dims = stack[2].toOptional<std::vector<int64_t>>();
  const at::Tensor norm = at::linalg_vector_norm(
      input, stack[1].toScalar(), dims ? at::OptionalIntArrayRef(*dims) : std::nullopt, true);
  const at::Tensor divisor = norm.clamp_min(stack[3].toScalar()).expand_as(input);
  std::optional<at::Tensor> out = stack[4].toOptional<at::Tensor>();
  stack = {out ? at::div_out(*out, input, divisor) : at::div(input, divisor)};
}

}  // namespace

std::optional<Overload> FindAdapter(absl::string_view op) {
  if (op != "nn.functional.normalize") return std::nullopt;
  static const auto& schema = *new c10::FunctionSchema(
      torch::jit::parseSchema("normalize(Tensor self, Scalar p=2.0, int[1]? dim=1, "
                              "Scalar eps=1e-12, Tensor? out=None) -> Tensor"));
  return Overload{.schema = &schema,
                  .call = Normalize,
                  .cpp =
                      "[&](std::optional<at::Tensor> out) {\n"
                      "    auto d = at::linalg_vector_norm($0, $1, $2, true).clamp_min($3)"
                      ".expand_as($0);\n"
                      "    return out ? at::div_out(*out, $0, d) : at::div($0, d);\n"
                      "  }($4)"};
}

}  // namespace atenfuzz
