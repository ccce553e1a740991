#include "harness/torch/cpp_text.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "harness/case/python_text.h"
#include "harness/case/status_macros.h"
#include "harness/torch/binder.h"
#include "harness/torch/tensors.h"

namespace atenfuzz {
namespace {

using c10::TypeKind;

std::string NumberText(const at::Scalar& number) {
  if (number.isBoolean()) return number.toBool() ? "true" : "false";
  if (number.isIntegral(false)) return absl::StrCat("int64_t{", CppInteger(number.toLong()), "}");
  if (!number.isComplex()) return FloatText(number.toDouble());
  const c10::complex<double> z = number.toComplexDouble();
  return absl::StrCat("c10::complex<double>(", FloatText(z.real()), ", ", FloatText(z.imag()), ")");
}

// Each has its exact type, so that the compiler picks the overload that the binder did.
std::string ArgumentText(const c10::IValue& value, const c10::Argument& argument) {
  const TypeKind kind = PlainTypeOf(argument).kind();
  if (value.isNone()) {
    return kind == TypeKind::ListType && argument.type()->kind() == TypeKind::OptionalType
               ? "at::OptionalIntArrayRef()"
               : "std::nullopt";
  }
  if (value.isString()) return ValueText(value.toStringRef());
  if (value.isTensor()) {
    return absl::StrCat("at::native::wrapped_scalar_tensor(", NumberText(value.toTensor().item()),
                        ")");
  }
  if (kind == TypeKind::ListType) {
    const auto format = [](std::string* text, int64_t x) { *text += CppInteger(x); };
    return absl::StrCat("at::IntArrayRef(std::vector<int64_t>{",
                        absl::StrJoin(value.toIntVector(), ", ", format), "})");
  }
  const std::string number = NumberText(value.toScalar());
  return kind == TypeKind::NumberType ? absl::StrCat("at::Scalar(", number, ")") : number;
}

}  // namespace

std::string CppDType(DType dtype) {
  return absl::StrCat("at::k", c10::toString(ToScalarType(dtype)));
}

std::string CppInteger(int64_t x) { return x == INT64_MIN ? "INT64_MIN" : absl::StrCat(x); }

absl::StatusOr<std::string> CppCallText(const Case& call) {
  ASSIGN_OR_RETURN(const Binding binding, Bind(call));
  const c10::FunctionSchema& schema = *binding.overload->schema;
  torch::jit::Stack stack;
  PushArguments(binding, std::vector<at::Tensor>(call.tensors.size()), stack);
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, std::string>> numbered;
  for (size_t i = 0; i < stack.size(); ++i) {
    const auto* ref = std::get_if<TensorRef>(binding.values[i]);
    arguments.push_back(ref != nullptr ? TensorName(*ref)
                                       : ArgumentText(stack[i], schema.arguments()[i]));
    numbered.emplace_back(absl::StrCat("$", i), arguments.back());
  }
  if (!binding.overload->cpp.empty()) return absl::StrReplaceAll(binding.overload->cpp, numbered);
  std::string function = absl::StrReplaceAll(schema.name(), {{"aten::", "at::"}});
  if (call.in_place()) {
    function = absl::StrCat(arguments.front(), ".", call.op);
    arguments.erase(arguments.begin());
  } else if (schema.arguments().back().is_out()) {
    function += "_outf";
  }
  return absl::StrCat(function, "(", absl::StrJoin(arguments, ", "), ")");
}

}  // namespace atenfuzz
