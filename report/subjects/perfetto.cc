
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "analysis/advice/phrases.h"
#include "analysis/loops/naming.h"
#include "analysis/model/kernel_names.h"
#include "core/capture/names.h"
#include "report/subjects/advice/advice_report.h"
#include "report/subjects/report.h"
#include "report/subjects/trace/phrases.h"
#include "report/subjects/trace/trace_report.h"

namespace fftprof {
namespace {

// Events are formatted directly, since building each as a JSON object takes several times as long.
std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Timestamp(int64_t nanoseconds) {
  return absl::StrCat(nanoseconds < 0 ? "-" : "", std::abs(nanoseconds) / 1000, ".",
                      absl::Dec(std::abs(nanoseconds) % 1000, absl::kZeroPad3));
}

enum Track { kRanges = 1, kLaunches, kCopies, kKernels };
constexpr std::array kTrackNames = {"NVTX ranges", "Launch calls", "Copies", "Kernels"};

// Keeps neighbouring slices, and a parent and its children, from sharing an edge.
constexpr int64_t kGapNs = 2000;

class Timeline {
 public:
  void BeginDevice(const std::string& name) {
    ++process_;
    now_ns_ = 0;
    NameTrack(kRanges, "process_name", name);
    for (const Track track : {kRanges, kLaunches, kCopies, kKernels})
      NameTrack(track, "thread_name", kTrackNames.at(track - 1));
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
      Slice(kRanges, "resident (median, not traced)", now_ns_, now_ns_ + length_ns);
      now_ns_ += length_ns + kGapNs;
    }
    Slice(kRanges, result.name(), start_ns, now_ns_,
          absl::StrCat(R"("bound":)", Quoted(Name(result.resident_verdict.bound))));
    now_ns_ += kGapNs;
  }

  // The first steps of each loop and the calls outside them, at their true times.
  void AddSteps(const TraceResult& trace) {
    std::map<uint32_t, std::vector<const ProgramLoop*>> processes;
    for (const ProgramLoop& loop : trace.loops) processes[loop.process].push_back(&loop);
    if (trace.outside) processes[trace.outside->process].push_back(&*trace.outside);
    for (const auto& [number, loops] : processes) {
      ++process_;
      NameTrack(
          0, "process_name",
          absl::StrCat(TitleOf(trace), ", process ", number, " (the first steps of each loop)"));
      std::map<std::string, int> tracks;
      const auto track = [&](const std::string& name) {
        const auto [entry, is_new] = tracks.try_emplace(name, lanes_ + 1);
        if (is_new) NameTrack(++lanes_, "thread_name", name);
        return entry->second;
      };
      for (const ProgramLoop* loop : loops) {
        int64_t count = 0;
        for (const TimeSpan step : loop->first_steps.steps) {
          Complete(track(absl::StrCat("Loop ", loop - trace.loops.data() + 1)),
                   absl::StrCat("step ", ++count), "step", step.start_ns, step.length_ns(), "");
        }
        for (const Event& event : loop->first_steps.events) {
          AddEvent(trace, event,
                   track(event.on_gpu ? absl::StrCat("GPU ", event.device, ", stream ", event.lane)
                                      : absl::StrCat("Thread ", event.lane)));
        }
        AddBandwidth(loop->first_steps.samples);
      }
    }
  }

  // Captures of release 0.1 have only the first calls of each transform.
  void AddSlices(const TraceResult& trace) {
    std::map<uint32_t, std::map<std::pair<bool, uint32_t>, std::vector<const pb::Slice*>>>
        processes;
    for (const pb::Slice& slice : trace.program->slices())
      processes[slice.process()][{slice.kind() > pb::Slice::KIND_CALL, slice.lane()}].push_back(
          &slice);
    for (const auto& [number, lanes] : processes) {
      ++process_;
      NameTrack(0, "process_name",
                absl::StrCat(TitleOf(trace), ", process ", number, " (first calls only)"));
      for (const auto& [lane, slices] : lanes) {
        const int track = ++lanes_;
        NameTrack(track, "thread_name",
                  absl::StrCat(lane.first ? "Stream " : "Thread ", lane.second));
        for (const pb::Slice* slice : slices) AddTracedSlice(trace, *slice, track);
      }
    }
  }

  // A track for the baseline and one for each experiment that ran, all from the same start.
  void AddAdvice(const Advice& advice) {
    ++process_;
    NameTrack(0, "process_name",
              absl::StrCat("Advice for ", SubjectLabel(advice), " (medians, not traced)"));
    const auto add = [&](const std::string& name, double time_us, const std::string& arguments) {
      NameTrack(++lanes_, "thread_name", name);
      Complete(lanes_, name, "advice", 0,
               static_cast<int64_t>(std::clamp(time_us * 1e3, 1.0, 1e13)), arguments);
    };
    if (advice.baseline_us) add("As it is", *advice.baseline_us, "");
    for (const Trial& trial : advice.trials) {
      if (!trial.speedup) continue;
      add(Describe(trial), trial.candidate_us,
          absl::StrCat(R"("outcome":)", Quoted(Name(trial.ruling)), R"(,"speedup":)",
                       trial.speedup->value, R"(,"result":)", Quoted(Name(trial.effect))));
    }
  }

  std::string Finish() const {
    return absl::StrCat("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", events_, "\n]}\n");
  }

 private:
  template <typename... Fields>
  void Emit(int track, const char* phase, const Fields&... fields) {
    absl::StrAppend(&events_, events_.empty() ? "\n" : ",\n", R"({"ph":")", phase, R"(","pid":)",
                    process_, R"(,"tid":)", 10 * process_ + track, ",", fields..., "}");
  }

  void NameTrack(int track, const char* kind, const std::string& name) {
    Emit(track, "M", R"("name":")", kind, R"(","args":{"name":)", Quoted(name), "}");
  }

  // `arguments` are the members of a JSON object.
  void Slice(Track track, const std::string& name, int64_t start_ns, int64_t end_ns,
             const std::string& arguments = "") {
    Complete(track, name, kTrackNames.at(track - 1), start_ns, end_ns - start_ns, arguments);
  }

  void Complete(int track, const std::string& name, const char* category, int64_t start_ns,
                int64_t duration_ns, const std::string& arguments) {
    Emit(track, "X", R"("name":)", Quoted(name), R"(,"cat":")", category, R"(","ts":)",
         Timestamp(start_ns), R"(,"dur":)", Timestamp(duration_ns), R"(,"args":{)", arguments, "}");
  }

  void AddEvent(const TraceResult& trace, const Event& event, int track) {
    const pb::Action& action = *event.action;
    std::string name = NameOfAction(*trace.program, action);
    nlohmann::ordered_json arguments = nlohmann::ordered_json::object();
    if (action.has_transform()) arguments["problem"] = name;
    if (action.has_transform() && action.has_name()) {
      const std::string& text = trace.NameOf(action.name());
      event.on_gpu ? void(name = ShortKernelName(text)) : void(arguments["ranges"] = text);
    }
    for (const pb::Frame* frame : FramesOf(*trace.program, action)) {
      if (arguments.contains("line")) {
        arguments["callers"].push_back(NameOfLine(*frame));
        continue;
      }
      arguments["line"] = NameOfLine(*frame);
      if (frame->has_text()) arguments["source"] = frame->text();
    }
    if (event.bytes > 0) arguments["bytes"] = event.bytes;
    if (event.dram_gbs) arguments["counted DRAM GB/s"] = std::round(*event.dram_gbs);
    if (event.input != 0) arguments["input"] = absl::StrCat("0x", absl::Hex(event.input));
    if (event.output != 0) arguments["output"] = absl::StrCat("0x", absl::Hex(event.output));
    const std::string members =
        arguments.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    Complete(track, name, Name(event.part), event.start_ns, event.end_ns - event.start_ns,
             members.substr(1, members.size() - 2));
  }

  // A counter keeps its value, so it is set to zero where the samples end.
  void AddBandwidth(const std::vector<DramSample>& samples) {
    std::map<uint32_t, int64_t> ends_ns;
    const auto set = [&](uint32_t gpu, int64_t time_ns, double read_gbs, double write_gbs) {
      Emit(0, "C", R"("name":"DRAM GB/s of GPU )", gpu, R"(","ts":)", Timestamp(time_ns),
           R"(,"args":{"read":)", read_gbs, R"(,"written":)", write_gbs, "}");
    };
    for (const DramSample& it : samples) {
      int64_t& end_ns = ends_ns.try_emplace(it.gpu, it.start_ns).first->second;
      if (end_ns + kGapNs < it.start_ns) set(it.gpu, end_ns, 0, 0);
      set(it.gpu, it.start_ns, it.read_gbs, it.write_gbs);
      end_ns = it.end_ns;
    }
    for (const auto& [gpu, end_ns] : ends_ns) set(gpu, end_ns, 0, 0);
  }

  void AddTracedSlice(const TraceResult& trace, const pb::Slice& slice, int track) {
    constexpr std::array kKinds = {
        "plan", "call", "kernel", "copy to the GPU", "copy to the host", "neighbour"};
    const char* kind = kKinds.at(slice.kind() - 1);
    const std::string& problem =
        trace.program->transforms(static_cast<int>(slice.transform())).problem();
    const bool on_host = slice.kind() <= pb::Slice::KIND_CALL;
    std::string name = on_host ? absl::StrCat(kind, " ", problem) : kind;
    std::string arguments = absl::StrCat(R"("problem":)", Quoted(problem));
    if (slice.has_name() && on_host)
      absl::StrAppend(&arguments, R"(,"ranges":)", Quoted(trace.NameOf(slice.name())));
    if (slice.has_name() && !on_host) name = ShortKernelName(trace.NameOf(slice.name()));
    Complete(track, name, kind, slice.start_ns(), slice.duration_ns(), arguments);
  }

  // An arrow from a launch to its work, tied to a time within each.
  void Arrow(Track to, int64_t from_ns, int64_t to_ns) {
    if (to_ns <= from_ns) return;
    const std::string arrow =
        absl::StrCat(R"("name":"launch","cat":"launch","id":)", ++arrows_, R"(,"ts":)");
    Emit(kLaunches, "s", arrow, Timestamp(from_ns));
    Emit(to, "f", arrow, Timestamp(to_ns), R"(,"bp":"e")");
  }

  void AddCall(const pb::Timing& timing, const pb::TracedCall& call) {
    Slice(kRanges, Name(timing.scenario()), now_ns_, now_ns_ + call.duration_ns());
    for (const pb::Operation& operation : call.operations()) {
      const bool is_kernel = operation.kind() == pb::Operation::KIND_KERNEL;
      std::string arguments = absl::StrCat(R"("bytes":)", operation.bytes());
      if (is_kernel) {
        const pb::Kernel& kernel = timing.trace().kernels(static_cast<int>(operation.kernel()));
        arguments = absl::StrCat(R"("blocks":)", kernel.blocks(), R"(,"threads_per_block":)",
                                 kernel.threads_per_block());
      }
      const std::string name = OperationName(timing.trace(), operation);
      Slice(kLaunches, "launch " + name, now_ns_ + operation.launch_start_ns(),
            now_ns_ + operation.launch_end_ns());
      Slice(is_kernel ? kKernels : kCopies, name, now_ns_ + operation.start_ns(),
            now_ns_ + operation.end_ns(), arguments);
      Arrow(is_kernel ? kKernels : kCopies, now_ns_ + operation.launch_start_ns() + 1,
            now_ns_ + (operation.start_ns() + operation.end_ns()) / 2);
    }
    now_ns_ += call.duration_ns() + kGapNs;
  }

  std::string events_;
  int process_ = 0;
  int lanes_ = 10;  // Of traced programs and advice, numbered past the fixed tracks.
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
  for (const TraceResult* trace : analysis.shown_traces()) {
    timeline.AddSteps(*trace);
    timeline.AddSlices(*trace);
  }
  for (const Advice& advice : analysis.advice()) timeline.AddAdvice(advice);
  return timeline.Finish();
}

}  // namespace fftprof
