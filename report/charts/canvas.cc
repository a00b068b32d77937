#include "report/charts/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "report/format/anchor.h"
#include "report/format/chart.h"
#include "report/format/markup.h"

namespace fftprof {
namespace {

constexpr double kCell = 2;
constexpr int kColumns = kChartWidth / kCell + 1;
constexpr double kTextHeight = 13;

// One decimal, with none for a whole number.
std::string Coordinate(double value) {
  const int64_t tenths = std::llround(std::clamp(value, -1e4, 1e4) * 10);
  return absl::StrCat(tenths < 0 ? "-" : "", std::abs(tenths) / 10,
                      tenths % 10 == 0 ? "" : absl::StrCat(".", std::abs(tenths) % 10));
}

std::string Pair(Point point) {
  return absl::StrCat(Coordinate(point.x), " ", Coordinate(point.y));
}

// A triangle, a diamond, a circle, a square and a cross, around the current point.
const char* ShapeOf(Bound bound) {
  static constexpr std::array<const char*, kBoundCount> kShapes = {
      "m0-5l5 9h-10z", "m0-5l5 5-5 5-5-5z", "m-4 0a4 4 0 108 0a4 4 0 10-8 0", "m-4-4h8v8h-8z",
      "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"};
  return kShapes.at(static_cast<size_t>(bound));
}

}  // namespace

const char* ClassOf(Bound bound) {
  static constexpr std::array<const char*, kBoundCount> kClasses = {"lat", "tra", "mem", "com",
                                                                    "unk"};
  return kClasses.at(static_cast<size_t>(bound));
}

std::vector<LegendItem> BoundLegend(const Observations& points) {
  std::set<Bound> bounds;
  const Observation* cached = nullptr;
  for (const Observation* result : points) {
    bounds.insert(result->resident_verdict.bound);
    if (result->traffic.in_cache) cached = result;
  }
  std::vector<LegendItem> items;
  items.reserve(bounds.size() + 1);
  for (const Bound bound : bounds) items.push_back({LegendItem::kMarker, Label(bound), "", bound});
  if (cached != nullptr)
    items.push_back({LegendItem::kHollowMarker, absl::StrCat("hollow: data in ", cached->level())});
  return items;
}

double TextWidth(absl::string_view text) {
  double width = 0;
  for (const char c : text) {
    if (absl::StrContains(" .,:/-ijlft", c)) {
      width += 4.1;
    } else if (absl::StrContains("mwMW%", c)) {
      width += 10.8;
    } else {
      width += absl::ascii_isupper(c) ? 8.7 : 7;
    }
  }
  return width;
}

double Canvas::Legend(const std::vector<LegendItem>& items) {
  Point at{6, 10};
  for (const LegendItem& item : items) {
    const double symbol = item.kind == LegendItem::kLine ? 30 : 16;
    if (at.x + symbol + TextWidth(item.text) > kChartWidth) at = {6, at.y + 17};
    if (item.kind == LegendItem::kLine) {
      Rule(at, {at.x + 25, at.y}, item.css_class);
    } else if (item.kind == LegendItem::kBox) {
      Box({at.x, at.y - 5}, 11, 11, item.css_class);
    } else if (item.kind == LegendItem::kHollowMarker) {
      Dot({at.x + 6, at.y}, "ink hollow", "");
    } else {
      Marker({at.x + 6, at.y}, item.bound, false, "");
    }
    Text({at.x + symbol, at.y}, item.text, Anchor::kStart);
    at.x += symbol + TextWidth(item.text) + 8;
  }
  return items.empty() ? 4 : at.y + 16;
}

void Canvas::Close(const char* tag, absl::string_view tip) {
  absl::StrAppend(&body_, tip.empty()
                              ? "/>"
                              : absl::StrCat("><title>", EscapeXml(tip), "</title></", tag, ">"));
}

void Canvas::Box(Point corner, double width, double height, const char* css_class,
                 absl::string_view tip) {
  absl::StrAppend(&body_, "<path class=\"", css_class, "\" d=\"M", Pair(corner), "h",
                  Coordinate(width), "v", Coordinate(height), "H", Coordinate(corner.x), "z\"");
  Close("path", tip);
}

void Canvas::Rule(Point from, Point to, const char* css_class) {
  absl::StrAppend(&body_, "<path class=\"line ", css_class, "\" d=\"M", Pair(from), " ", Pair(to),
                  "\"/>");
}

void Canvas::Line(const std::vector<Point>& points, const char* css_class) {
  if (points.size() < 2) return;
  absl::StrAppend(&body_, "<path class=\"line ", css_class, "\" d=\"M", Pair(points[0]));
  for (size_t i = 1; i < points.size(); ++i) {
    const Point from = points[i - 1];
    const Point to = points[i];
    absl::StrAppend(&body_, " ", Pair(to));
    const int steps =
        1 + static_cast<int>(std::min(1e3, std::hypot(to.x - from.x, to.y - from.y) / kCell));
    for (int step = 0; step <= steps; ++step) {
      const Point on{std::lerp(from.x, to.x, 1.0 * step / steps),
                     std::lerp(from.y, to.y, 1.0 * step / steps)};
      Cover(on, on);
    }
  }
  body_ += "\"/>";
}

void Canvas::Marker(Point at, Bound bound, bool hollow, absl::string_view tip) {
  absl::StrAppend(&body_, "<path class=\"", ClassOf(bound), hollow ? " hollow" : "", "\" d=\"M",
                  Pair(at), ShapeOf(bound), "\"");
  Close("path", tip);
  Cover({at.x - 4, at.y - 4}, {at.x + 4, at.y + 4});
}

void Canvas::OpenLink(absl::string_view title) {
  absl::StrAppend(&body_, "<a href=\"#", AnchorOf(title), "\">");
}

void Canvas::Dot(Point at, const char* css_class, absl::string_view tip) {
  absl::StrAppend(&body_, "<circle class=\"", css_class, "\" r=\"3\" cx=\"", Coordinate(at.x),
                  "\" cy=\"", Coordinate(at.y), "\"");
  Close("circle", tip);
  Cover({at.x - 3, at.y - 3}, {at.x + 3, at.y + 3});
}

void Canvas::Ring(Point at, absl::string_view tip) {
  absl::StrAppend(&body_, "<circle class=\"ring\" r=\"7\" cx=\"", Coordinate(at.x), "\" cy=\"",
                  Coordinate(at.y), "\"");
  Close("circle", tip);
  Cover({at.x - 7, at.y - 7}, {at.x + 7, at.y + 7});
}

void Canvas::Text(Point at, absl::string_view text, Anchor anchor, const char* css_class,
                  int degrees) {
  static constexpr std::array kAnchors = {"", "mid", "end"};
  const std::string classes = absl::StrCat(kAnchors.at(static_cast<size_t>(anchor)),
                                           *css_class == '\0' ? "" : " ", css_class);
  absl::StrAppend(&body_, "<text x=\"", Coordinate(at.x), "\" y=\"", Coordinate(at.y + 4), "\"");
  if (!classes.empty()) absl::StrAppend(&body_, " class=\"", classes, "\"");
  if (degrees != 0) absl::StrAppend(&body_, " transform=\"rotate(", degrees, " ", Pair(at), ")\"");
  absl::StrAppend(&body_, ">", EscapeXml(text), "</text>");
}

void Canvas::SetLabelArea(Point top_left, Point bottom_right) {
  area_start_ = top_left;
  area_end_ = bottom_right;
  covered_.assign(kColumns * static_cast<size_t>(bottom_right.y / kCell + 1), false);
}

namespace {

template <typename Visit>
void ForEachCell(Point top_left, Point bottom_right, size_t cells, Visit visit) {
  const auto index = [](double value, size_t limit) {
    return static_cast<size_t>(std::clamp(value / kCell, 0.0, static_cast<double>(limit - 1)));
  };
  if (cells == 0) return;
  for (size_t y = index(top_left.y, cells / kColumns); y <= index(bottom_right.y, cells / kColumns);
       ++y) {
    for (size_t x = index(top_left.x, kColumns); x <= index(bottom_right.x, kColumns); ++x)
      visit(y * kColumns + x);
  }
}

}  // namespace

void Canvas::Cover(Point top_left, Point bottom_right) {
  ForEachCell(top_left, bottom_right, covered_.size(), [&](size_t cell) { covered_[cell] = true; });
}

bool Canvas::IsFree(Point top_left, Point bottom_right) const {
  bool free = top_left.x >= area_start_.x && top_left.y >= area_start_.y &&
              bottom_right.x <= area_end_.x && bottom_right.y <= area_end_.y;
  if (free)
    ForEachCell(top_left, bottom_right, covered_.size(),
                [&](size_t cell) { free &= !covered_[cell]; });
  return free;
}

bool Canvas::Label(Point near, absl::string_view text, const char* css_class, Point away) {
  struct Place {
    Point offset;
    Anchor anchor;
  };
  constexpr std::array<Place, 8> kPlaces = {{{{8, 0}, Anchor::kStart},
                                             {{-8, 0}, Anchor::kEnd},
                                             {{0, -14}, Anchor::kMiddle},
                                             {{0, 14}, Anchor::kMiddle},
                                             {{4, -13}, Anchor::kStart},
                                             {{-4, -13}, Anchor::kEnd},
                                             {{4, 13}, Anchor::kStart},
                                             {{-4, 13}, Anchor::kEnd}}};
  const double width = TextWidth(text);
  return std::any_of(kPlaces.begin(), kPlaces.end(), [&](const Place& place) {
    if (place.offset.x * away.x + place.offset.y * away.y < 0) return false;
    const Point at{near.x + place.offset.x, near.y + place.offset.y};
    const double left = at.x - width * static_cast<int>(place.anchor) / 2;
    const Point top_left{left, at.y - kTextHeight / 2};
    const Point bottom_right{left + width, at.y + kTextHeight / 2};
    if (!IsFree(top_left, bottom_right)) return false;
    Text(at, text, place.anchor, css_class);
    Cover(top_left, bottom_right);
    return true;
  });
}

void Canvas::LabelLine(Point from, Point to, absl::string_view text, bool below) {
  const double angle = std::atan2(to.y - from.y, to.x - from.x);
  const double aside = below ? 10 : -10;
  const auto along = [&](double distance) {
    return Point{from.x + distance * std::cos(angle) - aside * std::sin(angle),
                 from.y + distance * std::sin(angle) + aside * std::cos(angle)};
  };
  constexpr int kInset = 10;
  Text(along(kInset), text, Anchor::kStart, "strong",
       static_cast<int>(std::lround(angle * 180 / std::numbers::pi)));
  for (int distance = kInset; distance < kInset + TextWidth(text); distance += 4) {
    const Point on = along(distance);
    Cover({on.x - 4, on.y - kTextHeight / 2}, {on.x + 4, on.y + kTextHeight / 2});
  }
}

void Canvas::Callout(Point target, absl::string_view text) {
  // A leader that crosses other marks could be taken for one of theirs, so that is the last resort,
  // and then it is long and upright.
  for (const bool may_cross : {false, true}) {
    for (const int reach : {8, 24, 40, 60, 90, 120}) {
      for (const Point direction :
           {Point{-0.7, -0.7}, {0.7, 0.7}, {0, 1}, {0, -1}, {-1, 0}, {1, 0}}) {
        const auto along = [&](int distance) {
          return Point{target.x + distance * direction.x, target.y + distance * direction.y};
        };
        bool clear = true;
        for (int distance = 14; distance <= reach; distance += 2)
          clear &= IsFree(along(distance), along(distance));
        const bool plain = may_cross && direction.x == 0 && reach >= 40;
        if (!(clear || plain) || !Label(along(reach), text, "strong", direction)) continue;
        Line({along(7), along(reach)}, "leader");
        return;
      }
    }
  }
}

}  // namespace fftprof
