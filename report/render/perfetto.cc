#include "report/render/perfetto.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "core/names.h"
#include "report/kernel_names.h"

namespace fftprof {
namespace {

using Json = nlohmann::json;

enum Track { kRanges = 1, kLaunches, kCopies, kKernels };
constexpr std::array kTrackNames = {"NVTX ranges", "Launch calls", "Copies", "Kernels"};

// Keeps neighbouring slices, and a parent and its children, from sharing an edge.
constexpr int64_t kGapNs = 2000;

class Timeline {
 public:
  void BeginDevice(const std::string& name) {
    ++process_;
    now_ns_ = 0;
    Emit({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", name}}}}, kRanges);
    for (const Track track : {kRanges, kLaunches, kCopies, kKernels}) {
      Emit({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", kTrackNames.at(track - 1)}}}},
           track);
    }
  }

  void AddProblem(const ProblemResult& result) {
    const int64_t start_ns = now_ns_;
    now_ns_ += kGapNs;
    for (const pb::Timing& timing : result.measurement->timings()) {
      for (const pb::TracedCall& call : timing.trace().calls()) AddCall(timing, call);
    }
    // Without a trace there is still the call's length.
    if (!result.kernels) {
      const auto length_ns = static_cast<int64_t>(std::min(result.resident.wall_us * 1e3, 1e13));
      Slice(kRanges, "resident (median, not traced)", now_ns_, now_ns_ + length_ns, Json::object());
      now_ns_ += length_ns + kGapNs;
    }
    Slice(kRanges, result.name(), start_ns, now_ns_,
          {{"bound", Name(result.resident_verdict.bound)}});
    now_ns_ += kGapNs;
  }

  std::string Finish() const {
    return absl::StrCat("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", events_, "\n]}\n");
  }

 private:
  void Emit(Json event, Track track) {
    event["pid"] = process_;
    event["tid"] = track;
    absl::StrAppend(&events_, events_.empty() ? "\n" : ",\n",
                    event.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  static double Microseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

  void Slice(Track track, const std::string& name, int64_t start_ns, int64_t end_ns,
             Json arguments) {
    Emit({{"ph", "X"},
          {"name", name},
          {"cat", kTrackNames.at(track - 1)},
          {"ts", Microseconds(start_ns)},
          {"dur", Microseconds(end_ns - start_ns)},
          {"args", std::move(arguments)}},
         track);
  }

  // An arrow from a launch to its work, tied to the middle of each.
  void Arrow(Track to, int64_t from_ns, int64_t to_ns) {
    if (to_ns <= from_ns) return;
    Json arrow = {{"ph", "s"},
                  {"name", "launch"},
                  {"cat", "launch"},
                  {"id", ++arrows_},
                  {"ts", Microseconds(from_ns)}};
    Emit(arrow, kLaunches);
    arrow.update({{"ph", "f"}, {"bp", "e"}, {"ts", Microseconds(to_ns)}});
    Emit(arrow, to);
  }

  void AddCall(const pb::Timing& timing, const pb::TracedCall& call) {
    Slice(kRanges, Name(timing.scenario()), now_ns_, now_ns_ + call.duration_ns(), Json::object());
    for (const pb::Operation& operation : call.operations()) {
      const bool is_kernel = operation.kind() == pb::Operation::KIND_KERNEL;
      Json arguments = {{"bytes", operation.bytes()}};
      if (is_kernel) {
        const pb::Kernel& kernel = timing.trace().kernels(static_cast<int>(operation.kernel()));
        arguments = {{"mangled_name", kernel.name()},
                     {"blocks", kernel.blocks()},
                     {"threads_per_block", kernel.threads_per_block()}};
      }
      const std::string name = OperationName(timing.trace(), operation);
      Slice(kLaunches, "launch " + name, now_ns_ + operation.launch_start_ns(),
            now_ns_ + operation.launch_end_ns(), Json::object());
      Slice(is_kernel ? kKernels : kCopies, name, now_ns_ + operation.start_ns(),
            now_ns_ + operation.end_ns(), arguments);
      Arrow(is_kernel ? kKernels : kCopies, now_ns_ + operation.launch_start_ns() + 1,
            now_ns_ + (operation.start_ns() + operation.end_ns()) / 2);
    }
    now_ns_ += call.duration_ns() + kGapNs;
  }

  std::string events_;
  int process_ = 0;
  int64_t arrows_ = 0;
  int64_t now_ns_ = 0;
};

}  // namespace

std::string RenderPerfetto(const Analysis& analysis) {
  Timeline timeline;
  for (const DeviceResults& device : analysis.devices()) {
    timeline.BeginDevice(device.name);
    for (const ProblemResult* result : device.results) timeline.AddProblem(*result);
  }
  return timeline.Finish();
}

}  // namespace fftprof
