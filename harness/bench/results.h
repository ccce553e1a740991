// What Google Benchmark's JSON says, and how two such results differ.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/case/json.h"

namespace atenfuzz {

struct Measurement {
  // Of one call, over the repetitions. From aggregates alone, the ends are two deviations out.
  double seconds = 0;
  double fastest = 0;
  double slowest = 0;
  int repetitions = 0;

  // In the median repetition.
  double items_per_second = 0;
  double bytes_per_second = 0;
  double flops = 0;
  double copy_share = 0;
  std::string label;  // Empty unless the result was wrong.
};

using Results = std::map<std::string, Measurement>;

absl::StatusOr<Results> ResultsFromJson(const Json& json);

struct Change {
  std::string name;
  double before;  // Seconds.
  double after;
};

struct Comparison {
  std::vector<Change> slower;  // The greatest change first.
  std::vector<Change> faster;
  int unchanged = 0;
  int unmatched = 0;  // In only one of the two.
};

// A change counts when every repetition of one result is slower than every repetition of the other
// by more than the share `margin`. Fails if there is nothing whose noise is known in both.
absl::StatusOr<Comparison> Compare(const Results& before, const Results& after, double margin);

// Such as 850 ns and 1.25 ms.
std::string ShortSeconds(double seconds);

}  // namespace atenfuzz
