#include "harness/oracle/explain.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "harness/case/python_text.h"

namespace atenfuzz {
namespace {

std::string AcceptedText(const Interval& interval) {
  if (!interval.has_numbers()) return "only nan";
  const std::string numbers =
      OrderKey(interval.lo) == OrderKey(interval.hi)
          ? absl::StrCat("exactly ", FloatText(interval.lo))
          : absl::StrCat("from ", FloatText(interval.lo), " to ", FloatText(interval.hi));
  return interval.nan ? numbers + ", or nan" : numbers;
}

Explanation ExplainNumber(const Expectation& expected, const Fault& fault) {
  Explanation text = {.where = "result", .actual = FloatText(fault.got)};
  if (!expected.shape.empty()) text.where += DimsText(expected.IndexOf(fault.position));
  if (IsComplex(expected.dtype)) text.where += fault.position % 2 == 0 ? ".real" : ".imag";
  if (const auto* integers = std::get_if<Integers>(&expected.values)) {
    text.expected = absl::StrCat((*integers)[fault.position]);
    text.actual = absl::StrCat(fault.got_integer);
    text.bound = "exact";
  } else if (const std::optional<Interval> interval = expected.IntervalAt(fault.position)) {
    text.expected = FloatText(interval->exact);
    text.bound = AcceptedText(*interval);
  } else {
    const auto& normwise = std::get<Normwise>(expected.values);
    const Normwise::Row& row = normwise.rows[fault.position / normwise.row_length];
    if (row.rule == Normwise::Rule::kSomeNotFinite) {
      text.expected = "an inf or nan somewhere in its transform, as in the input";
    } else {
      text.expected = FloatText(static_cast<double>(normwise.exact[fault.position]));
      text.bound = absl::StrFormat("a Euclidean distance of %.3Lg over its transform", row.radius);
    }
  }
  return text;
}

Explanation ExplainMemory(const Case& call, const Fault& fault) {
  if (fault.storage < 0) return {.expected = "no change but to the result", .actual = fault.detail};
  const Storage& storage = call.storages[fault.storage];
  const int64_t cell = fault.position / SizeOf(storage.dtype);
  return {.where = absl::StrCat("cell ", cell, " of the storage of ",
                                TensorName(OwnerOf(call, fault.storage)),
                                cell >= storage.cells ? ", past the tensor's end" : ""),
          .expected = "untouched",
          .actual = "overwritten"};
}

}  // namespace

Explanation Explain(const Case& call, const Expectation& expected, const Fault& fault) {
  if (fault.is_wrong_number()) return ExplainNumber(expected, fault);
  if (fault.kind == Kind::kMemory) return ExplainMemory(call, fault);
  std::string due = absl::StrCat(Name(expected.dtype), DimsText(expected.shape));
  if (expected.acceptance == Acceptance::kMustRefuse) {
    due = absl::StrCat("a refusal: ", expected.reason);
  } else if (expected.acceptance != Acceptance::kMustReturn && fault.kind != Kind::kWrongMetadata) {
    due = "a result or a plain refusal";
  }
  return {.expected = due,
          .actual = fault.kind == Kind::kAcceptedInvalid ? "a result" : fault.detail};
}

}  // namespace atenfuzz
