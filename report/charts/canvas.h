// Draws SVG, and keeps track of what is covered so that labels can go where nothing is.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "analysis/findings/rule.h"
#include "analysis/model/observation.h"

namespace fftprof {

struct Point {
  double x = 0;
  double y = 0;
};

enum class Anchor { kStart, kMiddle, kEnd };

struct LegendItem {
  enum Kind { kMarker, kHollowMarker, kBox, kLine };
  Kind kind;
  std::string text;
  const char* css_class = "";  // Of a box or a line.
  Bound bound = Bound::kUnknown;
};

// Explains the markers of these results: their bounds, and hollow ones if any.
std::vector<LegendItem> BoundLegend(const Observations& points);

// An estimate that errs on the wide side, for the chart's font.
double TextWidth(absl::string_view text);

// All text is escaped here. A `tip` shows on hover.
class Canvas {
 public:
  // Starts at the top, and returns the y below it.
  double Legend(const std::vector<LegendItem>& items);

  void Box(Point corner, double width, double height, const char* css_class,
           absl::string_view tip = "");
  void Line(const std::vector<Point>& points, const char* css_class);
  // A line that labels may cross.
  void Rule(Point from, Point to, const char* css_class);
  // Each bound has its own shape as well as its own colour.
  void Marker(Point at, Bound bound, bool hollow, absl::string_view tip);
  // What is drawn until the link is closed leads to the section with that title.
  void OpenLink(absl::string_view title);
  void CloseLink() { body_ += "</a>"; }
  void Dot(Point at, const char* css_class, absl::string_view tip);
  void Ring(Point at, absl::string_view tip);

  // `at` is on the text's middle line.
  void Text(Point at, absl::string_view text, Anchor anchor, const char* css_class = "",
            int degrees = 0);

  // Where labels may go, by two corners.
  void SetLabelArea(Point top_left, Point bottom_right);
  // Writes next to `near` if there is room, and says whether there was.
  // It does not lie against the direction `away`, where a leader would cross it.
  bool Label(Point near, absl::string_view text, const char* css_class = "", Point away = {});

  // Writes along the line from its start, above it or `below`, whatever is there.
  void LabelLine(Point from, Point to, absl::string_view text, bool below);
  // As Label, but may go further away, with a line that leads back.
  void Callout(Point target, absl::string_view text);

  std::string Take() { return std::move(body_); }

 private:
  void Close(const char* tag, absl::string_view tip);
  void Cover(Point top_left, Point bottom_right);
  bool IsFree(Point top_left, Point bottom_right) const;

  std::string body_;
  std::vector<bool> covered_;  // Made by SetLabelArea.
  Point area_start_;
  Point area_end_;
};

}  // namespace fftprof
