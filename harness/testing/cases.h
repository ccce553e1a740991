// For tests: cases from text, and LibTorch with a fault planted in it.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/case/backend.h"
#include "harness/ops/operator.h"
#include "harness/oracle/verdict.h"

namespace atenfuzz {

template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// A tensor as JSON. `more` is further members, such as `"offset": 1`.
std::string T(const std::string& dtype, const std::string& shape, const std::string& values,
              const std::string& more = "");

// `args` and `kwargs` are what stands between the JSON's brackets.
std::string CaseText(const std::string& op, const std::string& args,
                     const std::string& kwargs = "");
Case MakeCase(const std::string& op, const std::string& args, const std::string& kwargs = "");

// What the fuzzer might draw; the same every time.
std::vector<Case> DrawCases(const Operator& op, int count, int64_t limit);

// Runs after the real call, and may change what came of it.
using Plant = std::function<void(const Case&, Outcome&)>;
BackendFactory Planted(Plant plant);

// Overwrites the result's last element, if there is one.
void SetLast(Outcome& outcome, double value);

// A plant that is wrong only with 17 or more elements.
void SpoilLongResults(const Case& call, Outcome& outcome);

// In this process.
Verdict JudgeOnLibTorch(const Case& call, const Plant& plant = nullptr);

std::vector<Kind> KindsOf(const Verdict& verdict);

}  // namespace atenfuzz
