#include "harness/torch/torch_backend.h"

#include <gmock/gmock.h>

#include "absl/strings/str_split.h"
#include "harness/case/python_text.h"
#include "harness/report/reproducer.h"
#include "harness/testing/cases.h"
#include "harness/testing/programs.h"

namespace atenfuzz {
namespace {

// Runs each program of a JSON list, and prints its result as ResultJson does.
constexpr char kRunner[] = R"(
import json, sys, warnings, torch
warnings.simplefilter("ignore")
for program in json.load(open(sys.argv[1])):
    names = {}
    try:
        exec(program, names)
    except (RuntimeError, IndexError, TypeError, ValueError):
        print('"raises"')
        continue
    result = names["result"]
    flat = result.resolve_conj().resolve_neg() if result.dtype != torch.chalf else result.to(torch.cfloat)
    flat = (torch.view_as_real(flat) if flat.is_complex() else flat).flatten().tolist()
    numbers = [int(x) if not isinstance(x, float) else x if x - x == 0 else repr(x) for x in flat]
    print(json.dumps([str(result.dtype)[6:], list(result.shape), numbers]))
)";

Json ResultJson(const Outcome& outcome) {
  if (outcome.error) return "raises";
  const View& view = outcome.result;
  Json numbers = Json::array();
  if (IsIntegral(view.dtype)) {
    for (const int64_t x : ReadIntegers(outcome.result_storage.data(), view)) numbers.push_back(x);
  } else {
    for (const double x : ReadFloats(outcome.result_storage.data(), view)) {
      numbers.push_back(FloatToJson(std::isnan(x) ? kNaN : x));
    }
  }
  return {std::string(Name(view.dtype)), std::vector(view.shape.begin(), view.shape.end()),
          numbers};
}

TEST(TorchBackend, GivesTheBitsThatPythonDoes) {
  if (Python().empty()) GTEST_SKIP() << "this LibTorch has no Python";
  const std::unique_ptr<Backend> backend = MakeTorchBackend();
  std::vector<std::string> programs;
  std::vector<std::string> results;
  for (const Operator& op : Operators()) {
    for (const Case& call : DrawCases(op, op.family == "spectral" ? 100 : 600, 40)) {
      // Reading a complex negative view in Python would itself lose the signs of zeros.
      const auto is_negated = [](const Tensor& tensor) {
        return tensor.neg && IsComplex(tensor.dtype);
      };
      const Expectation expected = Must(Expect(call));
      if (expected.acceptance == Acceptance::kUnspecified ||
          (expected.destination && is_negated(call.tensor(*expected.destination)))) {
        continue;
      }
      programs.push_back(PythonReproducer({call, Expectation(), {.kind = Kind::kCrash}}));
      results.push_back(ResultJson(Must(backend->Run(call))).dump());
    }
  }
  const Scratch scratch;
  const Finished python =
      RunProgram({Python(), "-c", kRunner, scratch.Write("programs", Json(programs).dump())});
  ASSERT_EQ(python.status, 0) << python.output.substr(python.output.size() -
                                                      std::min<size_t>(python.output.size(), 2000));
  const std::vector<std::string> lines = absl::StrSplit(python.output, '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), results.size());
  for (size_t i = 0; i < lines.size(); ++i)
    ASSERT_EQ(Json::parse(lines[i]).dump(), results[i]) << programs[i];
}

TEST(TorchBackend, AMissingDeviceIsAnError) {
  Case call = MakeCase("frac", T("float32", "1", "1"));
  call.device = "cuda:99";
  EXPECT_THAT(MakeTorchBackend()->Run(call).status().ToString(),
              testing::HasSubstr("cuda:99 is missing"));
}

TEST(TorchBackend, TellsARawLibraryErrorFromARefusal) {
  const std::unique_ptr<Backend> backend = MakeTorchBackend();
  const Outcome refusal = Must(backend->Run(MakeCase("fft.fft", T("float32", "2", "1") + ", 0")));
  EXPECT_TRUE(refusal.error.has_value());
  EXPECT_FALSE(refusal.internal_error);
  const Outcome empty = Must(backend->Run(MakeCase("fft.fft", T("float32", "0, 2", ""))));
  EXPECT_EQ(empty.internal_error, empty.error.has_value());
}

}  // namespace
}  // namespace atenfuzz
