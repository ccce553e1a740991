#include <gmock/gmock.h>

#include <cstring>

#include "harness/case/case_json.h"
#include "harness/case/python_text.h"
#include "harness/testing/cases.h"
#include "harness/testing/programs.h"

namespace atenfuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

absl::StatusOr<Case> Read(const std::string& text) {
  ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  return CaseFromJson(json);
}

std::string ErrorOf(const std::string& text) { return std::string(Read(text).status().message()); }

TEST(CaseFile, ValuesRepeatAndViewsApply) {
  const Case call = MakeCase("frac", T("complex64", "2, 2", "[1, 2], [3, 4], 5",
                                       R"("strides": [1, 2], "offset": 1, "conj": true)"));
  EXPECT_THAT(call.Floats(call.tensors[0], 0), ElementsAre(3, -4, 1, -2, 5, 0, 3, -4));
}

TEST(CaseFile, KeepsPythonsTypesAndAliases) {
  const Case call = MakeCase(
      "add", T("int8", "3", "1", R"("name": "a")") + R"(, {"same": "a"}, 2, 2.0, true, "-inf")",
      R"("alpha": {"re": 1, "im": -0.0}, "out": {"dtype": "int8", "shape": [2], "storage": "a"})");
  EXPECT_EQ(CallText(call), "torch.add(x, x, 2, 2.0, True, -inf, alpha=complex(1.0, -0.0), out=y)");
  EXPECT_EQ(call.storages.size(), 1);
}

TEST(CaseFile, EveryDrawnCaseSurvivesWritingAndReading) {
  for (const Operator& op : Operators()) {
    for (const Case& call : DrawCases(op, 60, 40)) {
      const std::string text = FormatJson(CaseToJson(call));
      const Case again = Must(Read(text));
      ASSERT_EQ(FormatJson(CaseToJson(again)), text);
      ASSERT_EQ(again.storages, Compact(call).storages) << text;
    }
  }
}

TEST(CaseFile, EncodingsAndLineEndsChangeNothing) {
  const std::string text = CaseText("frac", T("float32", "1", "0.5"));
  std::string utf16 = "\xff\xfe";
  for (const char c : text) utf16 += std::string{c, '\0'};
  for (const std::string& variant : {"\xef\xbb\xbf" + text, "\r\n" + text + "\r\n", utf16}) {
    EXPECT_EQ(Must(Read(variant)), Must(Read(text)));
  }
}

TEST(CaseFile, BadInputNamesItsCause) {
  const auto with = [](const std::string& tensor) { return CaseText("frac", tensor); };
  const std::pair<std::string, const char*> bad[] = {
      {"", "empty"},
      {with(T("float32", "1", "1")).substr(0, 40), "not valid JSON"},
      {std::string(100'000, '['), "nested too deeply"},
      {"[]", "expected an object"},
      {R"({"format": 2, "op": "frac"})", "newer than this release"},
      {R"({"op": "frac"})", "\"format\" is missing"},
      {R"({"format": 1, "op": "frac", "op": "add"})", "repeated"},
      {R"({"format": 1, "op": "frac", "thread": 2})", "unknown key \"thread\""},
      {with(T("float33", "1", "1")), "args[0]: unknown dtype"},
      {with(T("float32", "-1", "1")), "shape"},
      {with(T("float32", "4294967296, 4294967296", "1")), "too large"},
      {with(T("float32", "3", "1", R"("strides": [268435456])")), "too large"},
      {with(T("float32", "2", "1", R"("strides": [1, 1])")), "differ in length"},
      {with(T("float32", "2", "")), "empty"},
      {with(T("int8", "1", "200")), "from -128 to 127"},
      {with(R"({"same": "x"})"), "no earlier tensor"},
      {with(T("int8", "1", "1", R"("name": "x")") +
            R"(, {"dtype": "int8", "shape": [2], "storage": "x"})"),
       "too small"},
  };
  for (const auto& [text, cause] : bad) EXPECT_THAT(ErrorOf(text), HasSubstr(cause));
}

TEST(Elements, EveryHalfAgreesWithTheCompilers) {
  for (uint32_t bits = 0; bits < 0x7c00; ++bits) {
    const auto as_double = [](uint32_t b) {
      return double{std::bit_cast<_Float16>(static_cast<uint16_t>(b))};
    };
    const double x = as_double(bits);
    const Bytes encoded = EncodeFloats({{-x}}, DType::kFloat16);
    uint16_t stored = 0;
    std::memcpy(&stored, encoded.data(), sizeof(stored));
    ASSERT_EQ(stored, bits | 0x8000);
    ASSERT_EQ(ReadFloats(encoded.data(), View::Contiguous(DType::kFloat16, {}))[0], -x);
    // Halfway to the next one is a tie, which goes to the even one.
    const double tie = bits == 0x7bff ? 65520 : (x + as_double(bits + 1)) / 2;
    ASSERT_EQ(Round(tie, kHalf), as_double(bits + (bits % 2)));
    ASSERT_EQ(Round(std::nextafter(tie, 0), kHalf), x);
  }
}

TEST(View, KnowsWhenItOverlapsItself) {
  EXPECT_FALSE((View{.shape = {2, 3}, .strides = {1, 2}}.OverlapsItself()));
  EXPECT_FALSE((View{.shape = {2, 3}, .strides = {3, 2}}.OverlapsItself()));
  EXPECT_TRUE((View{.shape = {2, 3}, .strides = {2, 1}}.OverlapsItself()));
}

TEST(Files, ErrorsNameTheFile) {
  const Scratch scratch;
  EXPECT_THAT(std::string(ReadFile(scratch / "absent").status().message()),
              HasSubstr("absent: cannot read"));
  const Path huge = scratch.Write("huge", "");
  std::filesystem::resize_file(huge, kMaxFileBytes + 1);
  EXPECT_THAT(std::string(ReadFile(huge).status().message()),
              HasSubstr("huge: the file is too large"));
  EXPECT_THAT(std::string(WriteFile(huge / "child", "").message()), HasSubstr("huge: cannot make"));
}

}  // namespace
}  // namespace atenfuzz
