#include "harness/triage/sandbox.h"

#include <cstdlib>

#include "harness/case/case_json.h"
#include "harness/ops/operator.h"
#include "harness/oracle/judge.h"
#include "harness/triage/check.h"

namespace atenfuzz {
namespace {

// An operator that runs out of memory on less than this is at fault itself.
constexpr size_t kSmallCaseBytes = size_t{1} << 20;

bool IsSmall(const Case& call, const Expectation& expected) {
  size_t bytes = Numel(expected.shape) * SizeOf(expected.dtype);
  for (const Storage& storage : call.storages) bytes += storage.bytes();
  for (const Tensor& tensor : call.tensors) bytes += tensor.numel() * SizeOf(tensor.dtype);
  return bytes < kSmallCaseBytes;
}

}  // namespace

std::string HangDetail(double timeout) {
  return "no answer in " + absl::FormatDuration(absl::Seconds(timeout));
}

absl::Status Sandbox::StartFor(const Case& call) {
  if (server_ != nullptr && call.cpu_capability == capability_) return absl::OkStatus();
  Reset();
  capability_ = call.cpu_capability;
  *steps_ = 0;
  std::unique_ptr<Backend> backend;
  const auto handler = [&](const Json& request) -> absl::StatusOr<Json> {
    if (backend == nullptr) {
      if (!capability_.empty()) setenv("ATEN_CPU_CAPABILITY", capability_.c_str(), 1);
      backend = options_.make_backend();
    }
    ASSIGN_OR_RETURN(const Case sent, CaseFromJson(request));
    ASSIGN_OR_RETURN(const Expectation expected, Expect(sent));
    const absl::StatusOr<Verdict> verdict = atenfuzz::Check(*backend, sent, expected, *steps_);
    if (absl::IsResourceExhausted(verdict.status())) Child::ExitOutOfMemory();
    RETURN_IF_ERROR(verdict.status());
    return Json(*verdict);
  };
  ASSIGN_OR_RETURN(server_, Server::Start(options_.quiet, handler));
  return absl::OkStatus();
}

absl::StatusOr<Verdict> Sandbox::Check(const Case& call, double timeout) {
  if (!options_.keep_going()) return absl::CancelledError("interrupted");
  RETURN_IF_ERROR(StartFor(call));
  const uint64_t steps_before = *steps_;
  HangWatch watch;
  bool hung = false;
  const Server::Reply reply = server_->Ask(CaseToJson(call), [&] {
    hung = watch.SecondsInCall(*steps_) > timeout;
    return !hung && options_.keep_going();
  });
  if (const auto* answer = std::get_if<absl::StatusOr<Json>>(&reply)) {
    RETURN_IF_ERROR(answer->status());
    return FromJson<Verdict>(**answer);
  }
  Reset();
  const auto* death = std::get_if<Death>(&reply);
  if (death == nullptr && !hung) return absl::CancelledError("interrupted");
  const bool called = *steps_ != steps_before;
  const auto too_large = [&] {
    return absl::ResourceExhaustedError("this machine could not hold the case: " + death->cause);
  };
  if (!called) {
    if (death->lacked_resources) return too_large();
    return absl::InternalError("atenfuzz itself failed, before the call: " + death->cause);
  }
  ASSIGN_OR_RETURN(const Expectation expected, Expect(call));
  if (hung) return JudgeDeath(expected, Kind::kHang, HangDetail(timeout));
  if (death->lacked_resources && !IsSmall(call, expected)) return too_large();
  return JudgeDeath(expected, Kind::kCrash, death->cause);
}

}  // namespace atenfuzz
