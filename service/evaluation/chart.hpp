#pragma once

#include <string>
#include <vector>

namespace thresher {

struct Tick {
  double value = 0;
  std::string text;
};

struct Axis {
  std::string title;
  std::vector<Tick> ticks;  ///< Two or more, ascending. Values beyond the outer ones are drawn at the edge.
};

struct Curve {
  std::string name;   ///< For the legend. May be empty.
  std::string style;  ///< A CSS class.
  std::vector<std::pair<double, double>> points;
};

/// A line chart. Its texts go into the page as they are, so none may come from mail.
struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::vector<Tick> marks;  ///< Vertical lines.
};

/// From `low` or below to `high` or above, in a few round steps of 1 or more.
Axis linear_axis(std::string title, double low, double high);

/// An <svg> element, whose size does not grow with points that fall on the same pixel.
std::string as_svg(const Chart& chart);

}  // namespace thresher
