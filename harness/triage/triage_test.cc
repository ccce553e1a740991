#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "harness/case/python_text.h"
#include "harness/testing/cases.h"
#include "harness/testing/programs.h"
#include "harness/triage/shrink.h"

namespace atenfuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Sandbox With(Plant plant, double timeout = 60) {
  return Sandbox({.make_backend = Planted(std::move(plant)), .timeout = timeout, .quiet = true});
}

Failure Shrunk(Sandbox& sandbox, const Case& call, const Policy& policy = {}) {
  return Shrink(sandbox, policy, Must(FindFailures(sandbox, call)).at(0), 300);
}

Case Frac(int count) { return MakeCase("frac", T("float32", std::to_string(count), "1.5")); }

Case Elaborate() {
  return MakeCase(
      "add",
      T("bfloat16", "3, 4, 5", "1.5, -2.25, 7, 3", R"("strides": [1, 30, 4], "offset": 3)") + "," +
          T("float64", "4, 1", "0.1, 0.2, 0.3"),
      R"("alpha": 2.5, "out":)" + T("float64", "3, 4, 5", "9", R"("strides": [40, 10, 2])"));
}

KnownFinding Known(const std::string& when) {
  const std::string example = CaseText("var", T("float32", "2", "1"));
  return Must(KnownFindingFromJson(
      Must(ParseJson(R"({"format": 1, "title": "t", "reason": "r", "when": {)" + when +
                     R"(}, "case":)" + example + "}")),
      "id"));
}

TEST(Sandbox, ACrashOrAHangIsAVerdictAndTheNextCaseRuns) {
  Sandbox sandbox = With([](const Case& call, Outcome&) {
    if (call.tensors[0].numel() == 2) std::raise(SIGSEGV);
    if (call.tensors[0].numel() == 3) pause();
  });
  const Verdict crash = Must(sandbox.Check(Frac(2)));
  EXPECT_THAT(KindsOf(crash), ElementsAre(Kind::kCrash));
  EXPECT_EQ(crash.faults.at(0).detail, "SIGSEGV");
  EXPECT_THAT(KindsOf(Must(sandbox.Check(Frac(3), 0.2))), ElementsAre(Kind::kHang));
  EXPECT_THAT(Must(sandbox.Check(Frac(1))).faults, IsEmpty());
}

TEST(Sandbox, OnlyASmallCaseIsBlamedForALackOfMemory) {
  Sandbox sandbox = With([](const Case&, Outcome&) { Child::ExitOutOfMemory(); });
  EXPECT_THAT(KindsOf(Must(sandbox.Check(Frac(1)))), ElementsAre(Kind::kCrash));
  EXPECT_TRUE(absl::IsResourceExhausted(sandbox.Check(Frac(1 << 20)).status()));
}

TEST(Sandbox, SwitchesTheCpuCapability) {
  Sandbox sandbox = With(nullptr);
  Case call = Frac(40);
  EXPECT_TRUE(sandbox.Check(call).ok());
  call.cpu_capability = "default";
  EXPECT_EQ(sandbox.Check(call).status(), absl::OkStatus());
}

TEST(Shrink, LeavesOnlyWhatMatters) {
  Sandbox sandbox = With(SpoilLongResults);
  EXPECT_EQ(Describe(Shrunk(sandbox, Elaborate()).call),
            "torch.add(x, y)\n  x: float32[17], values [0.0] repeated\n  y: float32[17], values "
            "[0.0] repeated");
}

TEST(Shrink, KeepsACrashAndTheLayoutThatItNeeds) {
  Sandbox sandbox = With([](const Case& call, Outcome&) {
    if (call.FindKeyword("out") != nullptr && !call.tensors.back().IsContiguous()) std::abort();
  });
  const Failure small = Shrunk(sandbox, Elaborate());
  EXPECT_EQ(FindingTitle(small), "add: crash with float, non-contiguous, out (SIGABRT)");
  EXPECT_EQ(small.call.tensors.back().numel(), 2);
}

TEST(Shrink, FindsTheOneValueAmongMany) {
  Sandbox sandbox = With([](const Case& call, Outcome& outcome) {
    if (std::ranges::count(call.Floats(call.tensors[0], 0), 8.25) > 0) SetLast(outcome, 99);
  });
  std::string values = "1";
  for (int i = 1; i < 900; ++i) values += i == 617 ? ", 8.25" : ", 0.3";
  EXPECT_EQ(Describe(Shrunk(sandbox, MakeCase("frac_", T("float64", "30, 30", values))).call),
            "torch.frac(x)\n  x: float32[1], values [8.25]");
}

TEST(Shrink, OneFaultGetsOneIdAcrossOperatorsAndDTypes) {
  Sandbox sandbox = With(SpoilLongResults);
  const Case other = MakeCase("minimum", T("int16", "40", "3, 4") + "," + T("int16", "", "1"));
  EXPECT_EQ(FindingId(Shrunk(sandbox, other)), FindingId(Shrunk(sandbox, Elaborate())));
}

TEST(Shrink, NeverTurnsANewFindingIntoAKnownOne) {
  Sandbox sandbox = With([](const Case&, Outcome& outcome) { SetLast(outcome, 99); });
  const Policy policy = {
      {Known(R"("ops": ["var"], "kinds": ["wrong-value"], "dtypes": ["float32"])")}};
  const Failure small =
      Shrunk(sandbox, MakeCase("var", T("float64", "4, 6", "1, 2, 4") + ", 1"), policy);
  EXPECT_TRUE(policy.IsNew(small.call, small.dtype, small.fault)) << Describe(small.call);
}

TEST(Known, EveryConditionMustHold) {
  const KnownFinding known =
      Known(R"("ops": ["var"], "kinds": ["wrong-value"], "dtypes": ["float32"],
      "devices": ["cpu"], "traits": ["one-output"], "symptoms": ["zero"], "since": "2.9", "fixed_in": "2.15")");
  const Fault fault = {.traits = kOneOutput | kOut, .symptom = Symptom::kZero};
  EXPECT_TRUE(known.Matches({.op = "var"}, DType::kFloat32, fault));
  EXPECT_FALSE(known.Matches({.op = "std"}, DType::kFloat32, fault));
  EXPECT_FALSE(known.Matches({.op = "var", .device = "cuda:0"}, DType::kFloat32, fault));
  EXPECT_FALSE(known.Matches({.op = "var"}, DType::kFloat64, fault));
  EXPECT_FALSE(
      known.Matches({.op = "var"}, DType::kFloat32, {.traits = kOut, .symptom = Symptom::kZero}));
  EXPECT_FALSE(known.Matches({.op = "var"}, DType::kFloat32,
                             {.traits = kOneOutput, .symptom = Symptom::kNumber}));
  EXPECT_FALSE(
      known.Matches({.op = "var"}, DType::kFloat32, {Kind::kMemory, kOneOutput, Symptom::kZero}));
  EXPECT_TRUE(known.AppliesTo("2.14.1"));
  EXPECT_FALSE(known.AppliesTo("2.8.0"));
  EXPECT_FALSE(known.AppliesTo("2.15.0"));
}

TEST(Known, HidesNoOtherFaultInTheSameCall) {
  const Policy policy = {Must(LoadKnownFindings({{SourcePath("corpus/known")}}, "2.14.1"))};
  const Case call = MakeCase(
      "add", T("complex64", "2", "[1, 2]") + "," + T("complex64", "2", R"(["inf", 3], [1, 1])"));
  Sandbox sandbox = With([](const Case&, Outcome& outcome) { SetLast(outcome, kNaN); });
  const Verdict verdict = Must(sandbox.Check(call));
  EXPECT_EQ(std::ranges::count_if(verdict.faults,
                                  [&](auto& f) { return policy.IsNew(call, verdict.dtype, f); }),
            1);
}

TEST(Known, AMistakeIsAnErrorAndNotAWiderMatch) {
  const std::pair<std::string, const char*> bad[] = {
      {R"("ops": ["var"])", "\"kinds\" is missing"},
      {R"("ops": ["var"], "kinds": ["wrong"])", "unknown kind"},
      {R"("ops": ["var"], "kinds": ["crash"], "traits": ["one-ouput"])", "unknown trait"},
      {R"("ops": ["var"], "kinds": ["crash"], "trait": ["one-output"])", "unknown key"},
      {R"("ops": ["std"], "kinds": ["crash"])", "not among"},
  };
  for (const auto& [when, cause] : bad) {
    EXPECT_THAT([&] { Known(when); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace atenfuzz
