#include "harness/bench/results.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace atenfuzz {
namespace {

constexpr int kLeastRepetitions = 3;

struct Row {
  std::string run_name;
  std::string aggregate_name;
  bool error_occurred = false;
  int repetitions = 1;
  double real_time = 0;
  std::string time_unit;
  double items_per_second = 0;
  double bytes_per_second = 0;
  double flops = 0;
  double copy_share = 0;
  std::string label;

  double seconds() const {
    absl::Duration unit;
    return absl::ParseDuration("1" + time_unit, &unit) ? real_time * absl::ToDoubleSeconds(unit)
                                                       : 0;
  }

  JSON_MEMBERS(Row, run_name, aggregate_name, error_occurred, repetitions, real_time, time_unit,
               items_per_second, bytes_per_second, flops, copy_share, label)
};

Measurement Around(const Row& median) {
  return {median.seconds(),   median.seconds(),        median.seconds(),
          median.repetitions, median.items_per_second, median.bytes_per_second,
          median.flops,       median.copy_share,       median.label};
}

Measurement Summarize(std::vector<Row> rows) {
  const auto find = [&](const char* name) {
    return std::ranges::find(rows, name, &Row::aggregate_name);
  };
  if (find("") == rows.end()) {
    if (find("median") == rows.end() || find("stddev") == rows.end()) return {};
    Measurement measurement = Around(*find("median"));
    measurement.fastest -= 2 * find("stddev")->seconds();
    measurement.slowest += 2 * find("stddev")->seconds();
    return measurement;
  }
  std::erase_if(rows, [](const Row& row) { return !row.aggregate_name.empty(); });
  std::ranges::sort(rows, {}, &Row::real_time);
  Measurement measurement = Around(rows[rows.size() / 2]);
  measurement.fastest = rows.front().seconds();
  measurement.slowest = rows.back().seconds();
  measurement.repetitions = static_cast<int>(rows.size());
  return measurement;
}

}  // namespace

absl::StatusOr<Results> ResultsFromJson(const Json& json) {
  if (!json.is_object() || !json.contains("benchmarks"))
    return Invalid("this is not Google Benchmark's JSON");
  ASSIGN_OR_RETURN(const std::vector<Row> rows, FromJson<std::vector<Row>>(json["benchmarks"]));
  std::map<std::string, std::vector<Row>> by_name;
  for (const Row& row : rows) {
    if (!row.error_occurred) by_name[row.run_name].push_back(row);
  }
  Results results;
  for (auto& [name, its_rows] : by_name) {
    results[name] = Summarize(std::move(its_rows));
    if (results[name].seconds <= 0) return Invalid("the benchmark ", Excerpt(name), " has no time");
  }
  return results;
}

absl::StatusOr<Comparison> Compare(const Results& before, const Results& after, double margin) {
  Comparison comparison;
  int matched = 0;
  for (const auto& [name, a] : before) {
    if (!after.contains(name)) continue;
    const Measurement& b = after.at(name);
    if (std::min(a.repetitions, b.repetitions) < kLeastRepetitions) {
      return Invalid(name, " has fewer than ", kLeastRepetitions,
                     " repetitions, so its noise is unknown");
    }
    ++matched;
    if (b.fastest > a.slowest * (1 + margin)) {
      comparison.slower.push_back({name, a.seconds, b.seconds});
    } else if (a.fastest > b.slowest * (1 + margin)) {
      comparison.faster.push_back({name, a.seconds, b.seconds});
    } else {
      ++comparison.unchanged;
    }
  }
  if (matched == 0) return Invalid("the two results have no benchmark in common");
  comparison.unmatched = static_cast<int>(before.size() + after.size()) - (2 * matched);
  std::ranges::sort(comparison.slower, {}, [](const Change& c) { return c.before / c.after; });
  std::ranges::sort(comparison.faster, {}, [](const Change& c) { return c.after / c.before; });
  return comparison;
}

std::string ShortSeconds(double seconds) {
  for (const char* unit : {"s", "ms", "us"}) {
    if (seconds >= 0.9995) return absl::StrFormat("%.3g %s", seconds, unit);
    seconds *= 1000;
  }
  return absl::StrFormat("%.3g ns", seconds);
}

}  // namespace atenfuzz
