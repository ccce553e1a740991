// Results in the XML that CI systems show.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace atenfuzz {

struct JUnitTest {
  enum class Result : uint8_t { kPassed, kSkipped, kFailure, kError };

  std::string group;
  std::string name;
  Result result = Result::kPassed;
  std::string message;  // One line.
  std::string text;
};

std::string JUnitXml(const std::string& suite, std::span<const JUnitTest> tests, double seconds);

}  // namespace atenfuzz
