#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>

#include "core/text.h"
#include "report/charts/charts.h"
#include "report/charts/plot.h"

namespace fftprof {
namespace {

constexpr size_t kMostLabels = 9;
constexpr size_t kMostLabelAttempts = 200;

// Draws the roof and returns its two ends.
std::pair<Point, Point> DrawSlope(Plot& plot, double gbs, double peak_gflops,
                                  const char* css_class) {
  const double start = std::max(plot.x().low(), plot.y().low() / gbs);
  const std::pair ends(plot.At(start, start * gbs), plot.At(peak_gflops / gbs, peak_gflops));
  plot.canvas().Line({ends.first, ends.second}, css_class);
  return ends;
}

std::pair<Point, Point> DrawCeiling(Plot& plot, double gflops, double from_gbs) {
  const std::pair ends(plot.At(gflops / from_gbs, gflops), plot.At(plot.x().high(), gflops));
  plot.canvas().Line({ends.first, ends.second}, "roof");
  return ends;
}

// Each bound gets its turn, so that the rare ones are named too.
void LabelPoints(const Results& points, Plot& plot) {
  std::map<Bound, size_t> turns;
  std::vector<std::pair<size_t, const ProblemResult*>> order;
  order.reserve(points.size());
  for (const ProblemResult* result : points)
    order.emplace_back(turns[result->resident_verdict.bound]++, result);
  std::stable_sort(order.begin(), order.end(), [](auto& a, auto& b) { return a.first < b.first; });
  size_t labels = 0;
  for (size_t i = 0; i < std::min(order.size(), kMostLabelAttempts) && labels < kMostLabels; ++i) {
    const ProblemResult& result = *order[i].second;
    const std::string name =
        absl::StrCat(SpellShape(result.problem.shape), "-b", result.problem.batch);
    labels += plot.canvas().Label(plot.At(result.traffic.flops_per_byte, result.traffic.gflops),
                                  name, "soft")
                  ? 1
                  : 0;
  }
}

}  // namespace

std::optional<Chart> RooflineChart(const DeviceResults& device) {
  Scale x(Scale::kDecades, "Arithmetic intensity (FLOP per byte)");
  Scale y(Scale::kDecades, "GFLOP/s (nominal)");
  Results points;
  const pb::Roofs* roofs = nullptr;
  std::set<Bound> bounds;
  bool cached = false;
  bool fp64 = false;
  for (const ProblemResult* result : device.results) {
    if (result->roofs == nullptr || result->traffic.gflops <= 0) continue;
    // On a CPU there are roofs for each thread count, and the highest are drawn.
    if (roofs == nullptr || result->roofs->cpu_threads() > roofs->cpu_threads())
      roofs = result->roofs;
    points.push_back(result);
    bounds.insert(result->resident_verdict.bound);
    cached |= result->traffic.in_cache;
    fp64 |= result->problem.precision == Precision::kF64;
    x.Include(result->traffic.flops_per_byte);
    y.Include(result->traffic.gflops);
  }
  if (roofs == nullptr) return std::nullopt;
  const bool gpu = points.front()->on_gpu();
  const char* cache = gpu ? "L2" : "cache";
  const double peak = roofs->fp32_gflops();
  x.Include(roofs->fp64_gflops() / roofs->cache_gbs() / 4);
  x.Include(peak / roofs->dram_gbs() * 3);
  y.Include(x.low() * roofs->dram_gbs());
  y.Include(peak * 2);
  std::vector<LegendItem> legend = BoundLegend(bounds);
  if (cached)
    legend.push_back({LegendItem::kHollowMarker, absl::StrCat("hollow: data in ", cache)});

  Plot plot(x, y, legend);
  std::vector<std::pair<std::pair<Point, Point>, std::string>> roof_labels = {
      {DrawCeiling(plot, peak, roofs->cache_gbs()), "FP32 " + FormatFlopRate(peak)},
      {DrawSlope(plot, roofs->cache_gbs(), peak, "roof dash"),
       absl::StrCat(cache, " ", FormatBandwidth(roofs->cache_gbs()))},
      {DrawSlope(plot, roofs->dram_gbs(), peak, "roof"),
       "DRAM " + FormatBandwidth(roofs->dram_gbs())}};
  if (fp64)
    roof_labels.emplace_back(DrawCeiling(plot, roofs->fp64_gflops(), roofs->cache_gbs()),
                             "FP64 " + FormatFlopRate(roofs->fp64_gflops()));
  for (const ProblemResult* result : points) {
    const Traffic& traffic = result->traffic;
    plot.canvas().Marker(plot.At(traffic.flops_per_byte, traffic.gflops),
                         result->resident_verdict.bound, traffic.in_cache,
                         absl::StrCat(result->name(), ": ", FormatFlopRate(traffic.gflops), ", ",
                                      FormatNumber(traffic.flops_per_byte), " FLOP/B"));
  }
  for (const auto& [ends, text] : roof_labels) plot.LabelAlong(ends.first, ends.second, text);
  LabelPoints(points, plot);
  return plot.Finish(
      "roofline", "Roofline.",
      absl::StrCat(
          "The lines are the most that this ", gpu ? "GPU" : "CPU", " reached",
          gpu ? "" : " on " + FormatCount(roofs->cpu_threads(), "thread"),
          ". A point on a slope is held by that memory; one far below has another limit."));
}

}  // namespace fftprof
