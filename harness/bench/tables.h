// Benchmark results for people: tables, cliffs and a page with plots.
#pragma once

#include <string>
#include <vector>

#include "harness/bench/plan.h"
#include "harness/bench/results.h"
#include "harness/report/summary.h"

namespace atenfuzz {

struct Table {
  std::string title;
  std::vector<std::vector<std::string>>
      rows;  // The first is the heading, and each starts with its own.
};

// Each benchmark that has a result is in one of them.
std::vector<Table> MakeTables(const std::vector<Benchmark>& plan, const Results& results);

// A line for each wrong result, each half type that is clearly slower than its single precision,
// and each layout that is ten times slower than contiguous.
std::vector<std::string> FindCliffs(const std::vector<Benchmark>& plan, const Results& results);

std::string BenchText(const std::vector<Benchmark>& plan, const Results& results);
std::string BenchHtml(const std::vector<Benchmark>& plan, const Results& results,
                      const std::string& torch_version, const Machine& machine);

}  // namespace atenfuzz
