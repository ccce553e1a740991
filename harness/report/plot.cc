#include "harness/report/plot.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "harness/report/markup.h"

namespace atenfuzz {
namespace {

constexpr double kLeft = 50;
constexpr double kRight = 450;
constexpr double kTop = 10;
constexpr double kBottom = 190;
constexpr const char* kColours[] = {"#3572d6", "#e07b1a", "#2a8a4a", "#d33a2c", "#8a5cc9",
                                    "#8c6239", "#d466b0", "#7a7f87", "#a3a31f", "#17a5b8",
                                    "#6fa8ff", "#5fc27e", "#f0a0a0", "#444f8c"};

// Maps numbers to [0, 1], with round numbers at both ends.
class Scale {
 public:
  Scale(std::vector<double> numbers, bool logarithmic) : logarithmic_(logarithmic) {
    std::erase_if(numbers, [](double x) { return !(x > 0) || std::isinf(x); });
    if (numbers.empty()) numbers = {1};
    const auto [least, most] = std::ranges::minmax(numbers);
    if (logarithmic) {
      low_ = std::floor(std::log10(least));
      high_ = std::max(std::ceil(std::log10(most)), low_ + 1);
      return;
    }
    const double unit = std::max(1.0, std::pow(10, std::floor(std::log10(most / 2))));
    step_ = unit * (most > 10 * unit ? 5 : 1 + static_cast<int>(most > 5 * unit));
    high_ = std::ceil(most / step_) * step_;
  }

  double operator()(double x) const {
    return std::clamp(((logarithmic_ ? std::log10(x) : x) - low_) / (high_ - low_), 0.0, 1.0);
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (int i = 0; low_ + (i * step_) <= high_; ++i) {
      ticks.push_back(logarithmic_ ? std::pow(10, low_ + i) : i * step_);
    }
    return ticks;
  }

 private:
  bool logarithmic_;
  double low_ = 0;
  double high_ = 1;
  double step_ = 1;
};

}  // namespace

std::string PlotHtml(const Plot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Plot::Line& line : plot.lines) {
    for (const auto& [x, y] : line.points) {
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  const Scale across(xs, plot.x.logarithmic);
  const Scale up(ys, plot.y.logarithmic);
  const auto to_x = [&](double x) { return kLeft + (across(x) * (kRight - kLeft)); };
  const auto to_y = [&](double y) { return kBottom - (up(y) * (kBottom - kTop)); };

  std::string svg;
  for (const double y : up.Ticks()) {
    absl::StrAppendFormat(
        &svg,
        R"(<path d="M%g %.1fH%g" stroke="#8884"/><text x="%g" y="%.1f" text-anchor="end">%s</text>)",
        kLeft, to_y(y), kRight, kLeft - 6, to_y(y) + 4, Escape(plot.y.label(y)));
  }
  for (const double x : across.Ticks()) {
    absl::StrAppendFormat(&svg, R"(<text x="%.1f" y="%g" text-anchor="middle">%s</text>)", to_x(x),
                          kBottom + 16, Escape(plot.x.label(x)));
  }
  for (size_t i = 0; i < plot.lines.size(); ++i) {
    const char* colour = kColours[plot.lines[i].style % std::size(kColours)];
    std::string points;
    for (const auto& [x, y] : plot.lines[i].points)
      absl::StrAppendFormat(&points, "%.1f,%.1f ", to_x(x), to_y(y));
    // Saying the first point twice draws a line of one point as a dot.
    absl::StrAppendFormat(
        &svg,
        R"(<polyline points="%s%s" fill="none" stroke="%s" stroke-width="2" stroke-linecap="round"/>)"
        R"(<text x="%g" y="%g" fill="%s">%s</text>)",
        points.substr(0, points.find(' ') + 1), points, colour, kRight + 14,
        kTop + 6 + (14.0 * static_cast<double>(i)), colour, Escape(plot.lines[i].name));
  }
  return absl::StrCat("<figure><figcaption>", Escape(plot.caption),
                      R"(</figcaption><svg role="img" width="550" viewBox="0 0 550 215">)", svg,
                      "</svg></figure>\n");
}

}  // namespace atenfuzz
