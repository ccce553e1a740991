#include <algorithm>

#include "harness/cli/case_files.h"
#include "harness/cli/commands.h"
#include "harness/cli/setup.h"
#include "harness/report/finding.h"
#include "harness/triage/shrink.h"

namespace atenfuzz {
namespace {

// One for each distinct fault; only the new ones, if there are any.
absl::StatusOr<std::vector<Failure>> FailuresToShrink(Sandbox& sandbox, const Policy& policy,
                                                      const CaseFile& file) {
  std::vector<Failure> all;
  std::vector<Failure> fresh;
  for (const Case& call : file.calls) {
    ASSIGN_OR_RETURN(const std::vector<Failure> failures, FindFailures(sandbox, call));
    for (const Failure& failure : failures) {
      std::vector<Failure>& list = policy.IsNew(call, failure.dtype, failure.fault) ? fresh : all;
      if (std::ranges::count(list, RoughSignature(failure), RoughSignature) == 0)
        list.push_back(failure);
    }
  }
  return fresh.empty() ? all : fresh;
}

}  // namespace

absl::StatusOr<Exit> MinimizeCommand(const Words& operands) {
  ASSIGN_OR_RETURN(const Machine machine, ProbeMachine());
  const CaseFiles files(machine.devices);
  ASSIGN_OR_RETURN(const Policy policy, PolicyFromFlags());
  ASSIGN_OR_RETURN(Sandbox sandbox, SandboxFromFlags(/*quiet=*/true));
  ASSIGN_OR_RETURN(const CaseFile file, files.Read(operands[0]));
  ASSIGN_OR_RETURN(const std::vector<Failure> failures,
                   Within(operands[0], FailuresToShrink(sandbox, policy, file)));
  if (failures.empty()) Print(operands[0] + " shows no fault, so there is nothing to shrink");
  const Path folder = OutFromFlags("minimized");
  const double seconds = absl::ToDoubleSeconds(absl::GetFlag(FLAGS_time));
  Exit exit = Exit::kNothingNew;
  Words ids;
  for (const Failure& failure : failures) {
    const Failure small =
        Shrink(sandbox, policy, failure, seconds / static_cast<double>(failures.size()));
    const KnownFinding* known = policy.Match(small.call, small.dtype, small.fault);
    const std::string id = known != nullptr ? known->id : FindingId(small);
    if (std::ranges::count(ids, id) > 0) continue;
    ids.push_back(id);
    ASSIGN_OR_RETURN(const Finding finding, WriteFinding(folder, small, known, sandbox.timeout()));
    const bool is_new = policy.IsNew(small.call, small.dtype, small.fault);
    if (is_new) exit = Exit::kNewFinding;
    const char* otherwise = finding.known ? "known " : "note  ";
    Print(absl::StrCat(is_new ? "NEW   " : otherwise, (folder / id / "case.json").string(), ": ",
                       finding.title, "\n  ", finding.Text()));
  }
  return exit;
}

}  // namespace atenfuzz
