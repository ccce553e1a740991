// Reads a call's arguments in the order of the operator's Python signature, whether they were
// passed by position or by name. After a mistake the getters return placeholders, and Finish()
// reports the first one.
#pragma once

#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "harness/case/case.h"

namespace atenfuzz {

class Arguments {
 public:
  explicit Arguments(const Case& call) : call_(call) {}

  // What follows can be passed only by name.
  void KeywordsOnly();
  // Whether the next positional argument is a T.
  template <typename T>
  bool NextIs() const {
    return next_ < call_.args.size() && std::holds_alternative<T>(call_.args[next_]);
  }

  const Tensor& RequiredTensor(absl::string_view name);
  const Value& TensorOrNumber(absl::string_view name);

  // These give nothing for an argument that is missing or None.
  std::optional<TensorRef> OptionalTensor(absl::string_view name);
  std::optional<Value> Number(absl::string_view name);
  std::optional<double> Real(absl::string_view name);
  std::optional<int64_t> Integer(absl::string_view name);
  std::optional<bool> Flag(absl::string_view name);
  std::optional<std::string> Text(absl::string_view name);
  // An integer counts as a list of one.
  std::optional<Dims> IntegerList(absl::string_view name);

  // `self` for an in-place call, and otherwise the keyword `out`.
  std::optional<TensorRef> Destination();

  // Also fails if an argument was left unread.
  absl::Status Finish();

 private:
  const Value* Take(absl::string_view name);
  template <typename T>
  std::optional<T> TakeAs(absl::string_view name, absl::string_view type);
  void Mistype(absl::string_view name, absl::string_view type);

  const Case& call_;
  size_t next_ = 0;
  bool keywords_only_ = false;
  absl::InlinedVector<absl::string_view, 8> names_;
  absl::Status status_;
};

}  // namespace atenfuzz
