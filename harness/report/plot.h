// Line plots as inline SVG.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace atenfuzz {

struct Plot {
  struct Line {
    std::string name;  // Empty for no entry in the legend.
    std::vector<std::pair<double, double>> points;
    int style = 0;  // Lines of one style have one colour, in every plot.
  };
  struct Axis {
    std::function<std::string(double)> label;
    bool logarithmic = false;  // Otherwise it starts at 0.
  };

  std::string caption;
  Axis x;
  Axis y;
  std::vector<Line> lines;
};

// A <figure>.
std::string PlotHtml(const Plot& plot);

}  // namespace atenfuzz
