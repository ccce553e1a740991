#include "harness/report/junit.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/substitute.h"
#include "harness/report/markup.h"

namespace atenfuzz {

std::string JUnitXml(const std::string& suite, std::span<const JUnitTest> tests, double seconds) {
  using enum JUnitTest::Result;
  const auto count = [&](auto result) {
    return std::ranges::count(tests, result, &JUnitTest::result);
  };
  std::string xml = absl::StrFormat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"%s\" "
      "tests=\"%d\" "
      "failures=\"%d\" errors=\"%d\" skipped=\"%d\" time=\"%.3f\">\n",
      Escape(suite), tests.size(), count(kFailure), count(kError), count(kSkipped), seconds);
  for (const JUnitTest& test : tests) {
    constexpr const char* kBodies[] = {
        "<system-out>$1</system-out>", "<skipped message=\"$0\"/><system-out>$1</system-out>",
        "<failure message=\"$0\">$1</failure>", "<error message=\"$0\">$1</error>"};
    const absl::string_view body = kBodies[static_cast<int>(test.result)];
    absl::SubstituteAndAppend(&xml, "<testcase classname=\"$0\" name=\"$1\">$2</testcase>\n",
                              Escape(test.group), Escape(test.name),
                              absl::Substitute(body, Escape(test.message), Escape(test.text)));
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace atenfuzz
