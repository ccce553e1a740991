#include "harness/torch/binder.h"

#include <ATen/ScalarOps.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "harness/case/python_text.h"
#include "harness/case/status_macros.h"
#include "harness/torch/adapters.h"

namespace atenfuzz {
namespace {

using c10::TypeKind;

// The operators for which Python's argument parser turns a number into a tensor.
constexpr absl::string_view kWrapNumbers[] = {
    "add", "sub", "subtract", "mul", "multiply", "div", "divide", "true_divide", "floor_divide"};

std::vector<Overload> FindOverloads(const std::string& op) {
  if (std::optional<Overload> adapter = FindAdapter(op)) return {*std::move(adapter)};
  const std::string name = "aten::" + absl::StrReplaceAll(op, {{".", "_"}});
  const bool wraps = std::ranges::count(kWrapNumbers, absl::StripSuffix(op, "_")) > 0;
  std::vector<Overload> overloads;
  for (const c10::OperatorName& candidate : c10::Dispatcher::singleton().getAllOpNames()) {
    if (candidate.name != name) continue;
    if (const auto handle = c10::Dispatcher::singleton().findSchema(candidate)) {
      const auto call = [op = *handle](torch::jit::Stack& stack) { op.callBoxed(stack); };
      overloads.push_back({&handle->schema(), call, wraps});
    }
  }
  // Those that take a tensor where another takes a number come first.
  std::ranges::sort(overloads, {}, [](const Overload& overload) {
    const auto is_number = [](auto& a) { return PlainTypeOf(a).kind() == TypeKind::NumberType; };
    return std::pair(std::ranges::count_if(overload.schema->arguments(), is_number),
                     overload.schema->overload_name());
  });
  return overloads;
}

bool Fits(const Value& value, const c10::Argument& argument, bool wraps_numbers) {
  if (std::holds_alternative<None>(value)) return argument.type()->kind() == TypeKind::OptionalType;
  const c10::Type& type = PlainTypeOf(argument);
  switch (type.kind()) {
    case TypeKind::TensorType:
      return std::holds_alternative<TensorRef>(value) || (wraps_numbers && IsNumber(value));
    case TypeKind::NumberType:
      return IsNumber(value);
    case TypeKind::FloatType:
      return IsNumber(value) && CategoryOf(value) != Category::kComplex;
    case TypeKind::IntType:
      return std::holds_alternative<int64_t>(value);
    case TypeKind::BoolType:
      return std::holds_alternative<bool>(value);
    case TypeKind::StringType:
      return std::holds_alternative<std::string>(value);
    case TypeKind::ListType:
      return type.containedType(0)->kind() == TypeKind::IntType &&
             (std::holds_alternative<Dims>(value) ||
              (std::holds_alternative<int64_t>(value) && argument.N().has_value()));
    default:
      return false;
  }
}

bool TryBind(const Case& call, Binding& binding) {
  size_t positional = 0;
  size_t named = 0;
  binding.values.clear();
  for (const c10::Argument& argument : binding.overload->schema->arguments()) {
    const Value* value = nullptr;
    if (!argument.kwarg_only() && positional < call.args.size()) {
      value = &call.args[positional++];
    } else {
      value = call.FindKeyword(argument.name() == "self" ? "input" : argument.name().c_str());
      named += value != nullptr ? 1 : 0;
    }
    if (value == nullptr ? !argument.default_value()
                         : !Fits(*value, argument, binding.overload->wraps_numbers)) {
      return false;
    }
    binding.values.push_back(value);
  }
  // `out=None` is the functional form.
  const Value* out = call.FindKeyword("out");
  if (out != nullptr && std::holds_alternative<None>(*out) &&
      std::ranges::count(binding.values, out) == 0) {
    ++named;
  }
  return positional == call.args.size() && named == call.kwargs.size();
}

at::Scalar ToScalar(const Value& number) {
  if (const auto* flag = std::get_if<bool>(&number)) return *flag;
  if (const auto* integer = std::get_if<int64_t>(&number)) return *integer;
  if (const auto* real = std::get_if<double>(&number)) return *real;
  return c10::complex<double>(ToComplex(number));
}

c10::IValue ToIValue(const Value& value, const c10::Argument& argument,
                     std::span<const at::Tensor> tensors) {
  if (std::holds_alternative<None>(value)) return {};
  if (const auto* ref = std::get_if<TensorRef>(&value)) return tensors[ref->index];
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<Dims>(&value)) {
    return c10::IntArrayRef(list->data(), list->size());
  }
  switch (PlainTypeOf(argument).kind()) {
    case TypeKind::TensorType:
      return at::native::wrapped_scalar_tensor(ToScalar(value));
    case TypeKind::FloatType:
      return ToComplex(value).real();
    case TypeKind::ListType:
      return std::vector<int64_t>(argument.N().value_or(1), std::get<int64_t>(value));
    default:
      return ToScalar(value);
  }
}

// The schema parser leaves the default of an optional list as the integer that it is written as.
c10::IValue DefaultOf(const c10::Argument& argument) {
  const c10::IValue value = argument.default_value().value_or(c10::IValue());
  return value.isInt() ? ToIValue(value.toInt(), argument, {}) : value;
}

}  // namespace

const c10::Type& PlainTypeOf(const c10::Argument& argument) {
  const auto* optional = argument.type()->castRaw<c10::OptionalType>();
  return optional != nullptr ? *optional->getElementType() : *argument.type();
}

absl::StatusOr<Binding> Bind(const Case& call) {
  static auto& by_name = *new absl::flat_hash_map<std::string, std::vector<Overload>>;
  const auto [entry, is_new] = by_name.try_emplace(call.op);
  if (is_new) entry->second = FindOverloads(call.op);
  if (entry->second.empty()) return absl::NotFoundError("this LibTorch has no " + call.op);
  Binding binding;
  for (const Overload& overload : entry->second) {
    binding.overload = &overload;
    if (TryBind(call, binding)) return binding;
  }
  return Invalid("no signature fits ", CallText(call));
}

void PushArguments(const Binding& binding, std::span<const at::Tensor> tensors,
                   torch::jit::Stack& stack) {
  const std::vector<c10::Argument>& arguments = binding.overload->schema->arguments();
  for (size_t i = 0; i < arguments.size(); ++i) {
    stack.push_back(binding.values[i] == nullptr
                        ? DefaultOf(arguments[i])
                        : ToIValue(*binding.values[i], arguments[i], tensors));
  }
}

}  // namespace atenfuzz
