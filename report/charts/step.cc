// The step of a traced loop.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "analysis/conclusions/loops.h"
#include "analysis/loops/naming.h"
#include "core/base/text.h"
#include "report/charts/canvas.h"
#include "report/charts/charts.h"

namespace fftprof {
namespace {

struct PartLook {
  const char* css_class;
  const char* label;
};

constexpr std::array<PartLook, 8> kPartLooks = {{{"mem", "FFT"},
                                                 {"kernel", "other kernel"},
                                                 {"tra", "copy"},
                                                 {"lat", "CUDA call"},
                                                 {"unk", "wait or gap"},
                                                 {"d1", "host work"},
                                                 {"mem", "FFT on the CPU"},
                                                 {"lat", "planning"}}};

const PartLook& LookOf(StepPart part) {
  if (part <= StepPart::kCopies) return kPartLooks.at(static_cast<size_t>(part));
  if (part == StepPart::kGaps || part == StepPart::kWaking || part == StepPart::kUnsampled)
    return kPartLooks[4];
  if (part == StepPart::kCpuFft || part == StepPart::kPlanning)
    return kPartLooks[part == StepPart::kCpuFft ? 6 : 7];
  return kPartLooks[part == StepPart::kHostWork ? 5 : 3];
}

template <typename Items>
double PartLegend(const Items& items, Canvas& canvas) {
  std::vector<LegendItem> legend;
  for (const PartLook& look : kPartLooks) {
    if (std::ranges::any_of(items, [&](const auto& it) { return &LookOf(it.part) == &look; }))
      legend.push_back({LegendItem::kBox, look.label, look.css_class});
  }
  return canvas.Legend(legend);
}

// The samples as a curve, over a box for each piece of work whose bytes are known. Returns the y
// below it.
double DrawBandwidth(const ProgramLoop& loop, const std::function<double(int64_t)>& x_of,
                     double top, Canvas& canvas) {
  constexpr double kHeight = 70;
  const Excerpt& step = loop.typical_step;
  const double roof_gbs = loop.roof_gbs.value_or(0);
  double most_gbs = std::max(1.0, roof_gbs);
  for (const DramSample& it : step.samples)
    most_gbs = std::max(most_gbs, it.read_gbs + it.write_gbs);
  const double bottom = top + 18 + kHeight;
  const auto y_of = [&](double gbs) { return bottom - kHeight * std::min(1.0, gbs / most_gbs); };
  canvas.Text({0, bottom - kHeight / 2}, "DRAM", Anchor::kStart);
  for (const Event& it : step.events) {
    const double width = x_of(it.end_ns) - x_of(it.start_ns) - 0.5;
    if (!it.dram_gbs || width < 0.5) continue;
    canvas.Box({x_of(it.start_ns), y_of(*it.dram_gbs)}, width, bottom - y_of(*it.dram_gbs),
               LookOf(it.part).css_class, FormatBandwidth(*it.dram_gbs));
  }
  std::vector<Point> curve;
  for (const DramSample& it : step.samples) {
    if (it.gpu != step.samples[0].gpu) continue;
    if (!curve.empty() && x_of(it.start_ns) > curve.back().x + 1)
      canvas.Line(std::exchange(curve, {}), "device d1");
    for (const int64_t time_ns : {it.start_ns, it.end_ns})
      curve.push_back({x_of(time_ns), y_of(it.read_gbs + it.write_gbs)});
  }
  canvas.Line(curve, "device d1");
  const double marked_gbs = loop.roof_gbs.value_or(most_gbs);
  const double right = x_of(step.steps[0].end_ns);
  canvas.Rule({x_of(step.steps[0].start_ns), y_of(marked_gbs)}, {right, y_of(marked_gbs)},
              "axis dash");
  canvas.Text({right, top + 9}, When(roof_gbs > 0, "roof, ") + FormatBandwidth(marked_gbs),
              Anchor::kEnd, "soft");
  return bottom;
}

}  // namespace

std::optional<Chart> StepSharesChart(const ProgramLoop& loop) {
  constexpr double kRow = 31;
  constexpr double kBar = 11;
  const std::vector<StepOperation> rows = loop.Condensed(10);
  if (rows.empty()) return std::nullopt;
  Canvas canvas;
  double y = PartLegend(rows, canvas);
  double before_us = 0;
  const double scale = (kChartWidth - 2) / loop.step_us();
  for (const StepOperation& it : rows) {
    const std::string place = Shortened(PlaceOf(it), 26);
    const std::string time =
        absl::StrCat(FormatTime(it.time_us()), ", ", FormatPercent(it.time_us() / loop.step_us()));
    canvas.Text({0, y + 7}, Shortened(JoinParts({place, TitleOf(it, 60)}, " \u00b7 "), 60),
                Anchor::kStart);
    canvas.Text({kChartWidth - 1, y + 7}, time, Anchor::kEnd, "soft");
    canvas.Box({before_us * scale, y + 15}, std::max(1.0, it.time_us() * scale), kBar,
               LookOf(it.part).css_class, JoinParts({TitleOf(it, 120), PlaceOf(it), time}, ", "));
    before_us += it.time_us();
    y += kRow;
  }
  return Chart{"step", loop.steps > 1 ? "Where a step goes." : "Where the time goes.",
               absl::StrCat("The bars add up to ", FormatTime(loop.step_us()), "."),
               static_cast<int>(y + 2), canvas.Take()};
}

std::optional<Chart> StepTimelineChart(const pb::Program& program, const ProgramLoop& loop) {
  constexpr double kLeft = 64;
  constexpr double kRight = kChartWidth - 4;
  constexpr double kHeight = 22;
  constexpr size_t kMostLanes = 12;
  const Excerpt& step = loop.typical_step;
  if (step.steps.empty()) return std::nullopt;
  const TimeSpan span = step.steps[0];
  std::map<std::tuple<bool, uint32_t, uint32_t>, std::vector<const Event*>> lanes;
  for (const Event& event : step.events)
    lanes[{event.on_gpu, event.device, event.lane}].push_back(&event);
  const auto threads =
      std::ranges::count_if(lanes, [](const auto& it) { return !std::get<0>(it.first); });
  if (threads == 0) lanes[{}];
  Canvas canvas;
  double y = PartLegend(step.events, canvas);
  const auto x_of = [&](int64_t ns) {
    return std::lerp(kLeft, kRight,
                     std::clamp(static_cast<double>(ns - span.start_ns) /
                                    std::max(1.0, static_cast<double>(span.length_ns())),
                                0.0, 1.0));
  };
  std::array<size_t, 2> numbers{};
  for (auto& [lane, events] : lanes) {
    const bool on_gpu = std::get<0>(lane);
    if (++numbers.at(on_gpu ? 1 : 0) > kMostLanes) continue;
    canvas.Text({0, y + kHeight / 2},
                on_gpu        ? absl::StrCat("stream ", std::get<2>(lane))
                : threads > 1 ? absl::StrCat("thread ", numbers[0])
                              : "host",
                Anchor::kStart);
    canvas.Rule({kLeft, y + kHeight / 2}, {kRight, y + kHeight / 2}, "grid");
    std::ranges::stable_sort(events, {}, &Event::start_ns);
    double drawn = 0;
    for (const Event* event : events) {
      const double left = x_of(event->start_ns);
      const double width = std::max(0.7, x_of(event->end_ns) - left - 0.5);
      // There may be thousands to a pixel.
      if (left + width < drawn + 0.5) continue;
      drawn = left + width;
      const std::string name = NameOfAction(program, *event->action);
      const Frames frames = FramesOf(program, *event->action);
      const std::string line = frames.empty() ? "" : NameOfLine(*frames[0]);
      canvas.Box({left, y}, width, kHeight, LookOf(event->part).css_class,
                 JoinParts({name, line,
                            FormatTime(static_cast<double>(event->end_ns - event->start_ns) / 1e3)},
                           ", "));
      const std::string& label = TextWidth(name) < width ? name : line;
      if (!label.empty() && TextWidth(label) < width)
        canvas.Text({left + width / 2, y + kHeight / 2}, label, Anchor::kMiddle,
                    event->part == StepPart::kOtherKernels ? "inverse" : "on");
    }
    y += kHeight + 4;
  }
  if (!step.samples.empty()) y = DrawBandwidth(loop, x_of, y, canvas);
  canvas.Rule({kLeft, y}, {kRight, y}, "axis");
  canvas.Text({kLeft, y + 10}, "0", Anchor::kStart, "soft");
  canvas.Text({kRight, y + 10}, FormatTime(static_cast<double>(span.length_ns()) / 1e3),
              Anchor::kEnd, "soft");
  return Chart{"timeline", loop.steps > 1 ? "A typical step, as traced." : "The run, as traced.",
               "Between its calls, the host does the program's own work." +
                   When(loop.uses_gpu(),
                        " Where it runs ahead of the GPU, its calls are those of a later step.") +
                   When(!step.samples.empty(),
                        " The curve is the DRAM bandwidth in each sample of the counters, and the "
                        "boxes below it are that of each kernel over all steps."),
               static_cast<int>(y + 20), canvas.Take()};
}

}  // namespace fftprof
