#include "service/evaluation/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace thresher {
namespace {

constexpr int kChartWidth = 520;
constexpr int kChartHeight = 320;
constexpr int kPlotLeft = 60;
constexpr int kPlotRight = kChartWidth - 24;
constexpr int kPlotTop = 26;
constexpr int kPlotBottom = kChartHeight - 44;
constexpr int kTextHeight = 16;

long pixel_of(double value, const Axis& axis, int from, int to) {
  const double low = axis.ticks.front().value;
  const double along = std::clamp((value - low) / (axis.ticks.back().value - low), 0.0, 1.0);
  return std::lround(from + along * (to - from));
}

long column_of(double value, const Chart& chart) {
  return pixel_of(value, chart.x, kPlotLeft, kPlotRight);
}

long row_of(double value, const Chart& chart) {
  return pixel_of(value, chart.y, kPlotBottom, kPlotTop);
}

std::string svg_text(long x, long y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>)", x, y, anchor, text);
}

std::string svg_line(long x1, long y1, long x2, long y2, std::string_view style) {
  return fmt::format(R"(<line class="{}" x1="{}" y1="{}" x2="{}" y2="{}"/>)", style, x1, y1, x2, y2);
}

std::string svg_axes(const Chart& chart) {
  std::string svg;
  for (const auto& [value, text] : chart.x.ticks) {
    const long x = column_of(value, chart);
    svg += svg_line(x, kPlotTop, x, kPlotBottom, "rule") +
           svg_text(x, kPlotBottom + kTextHeight, "middle", text);
  }
  for (const auto& [value, text] : chart.y.ticks) {
    const long y = row_of(value, chart);
    svg += svg_line(kPlotLeft, y, kPlotRight, y, "rule") + svg_text(kPlotLeft - 6, y + 4, "end", text);
  }
  svg += svg_text((kPlotLeft + kPlotRight) / 2, kChartHeight - 6, "middle", chart.x.title);
  return svg + R"svg(<g transform="rotate(-90)">)svg" +
         svg_text(-(kPlotTop + kPlotBottom) / 2, kTextHeight - 4, "middle", chart.y.title) + "</g>";
}

std::string svg_curve(const Curve& curve, const Chart& chart) {
  std::string points;
  std::pair<long, long> last;
  for (const auto& [x, y] : curve.points) {
    const std::pair pixel(column_of(x, chart), row_of(y, chart));
    if (std::exchange(last, pixel) != pixel) points += fmt::format("{},{} ", pixel.first, pixel.second);
  }
  return fmt::format(R"(<polyline class="{}" points="{}"/>)", curve.style, points);
}

}  // namespace

Axis linear_axis(std::string title, double low, double high) {
  constexpr double kMostSteps = 7;
  const double least = std::max(1.0, (high - low) / kMostSteps);
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const auto multiples = {1.0, 2.0, 5.0, 10.0};
  const double step = decade * *std::ranges::lower_bound(multiples, least / decade);
  Axis axis{.title = std::move(title)};
  for (long i = std::lround(std::floor(low / step)); axis.ticks.size() < 2 || axis.ticks.back().value < high;
       ++i) {
    const double value = static_cast<double>(i) * step;
    axis.ticks.push_back({value, fmt::format("{}", value)});
  }
  return axis;
}

std::string as_svg(const Chart& chart) {
  std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", kChartWidth,
                                kChartHeight, chart.title);
  svg += svg_axes(chart);
  std::string legend;
  for (const Curve& curve : chart.curves) {
    svg += svg_curve(curve, chart);
    if (!curve.name.empty())
      legend += fmt::format(R"(<tspan dx="14" class="{}">&#9632; {}</tspan>)", curve.style, curve.name);
  }
  for (const auto& [value, text] : chart.marks) {
    const long x = column_of(value, chart);
    const bool has_room = x < kChartWidth * 3 / 4;
    svg += svg_line(x, kPlotTop, x, kPlotBottom, "mark") + svg_text(has_room ? x + 4 : x - 4,
                                                                    (kPlotTop + kPlotBottom) / 2 - 4,
                                                                    has_room ? "start" : "end", text);
  }
  return svg + svg_text(kPlotRight, kPlotTop - 10, "end", legend) + "</svg>\n";
}

}  // namespace thresher
