// Reads one process's events into the totals, which are whole once this is destroyed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "profiler/collector/attribution.h"
#include "profiler/collector/cpu_calls.h"
#include "profiler/collector/data_facts.h"
#include "profiler/collector/plan_book.h"

namespace fftprof::collector {

class ProcessLog {
 public:
  explicit ProcessLog(Totals& totals);
  ProcessLog(const ProcessLog&) = delete;
  ProcessLog& operator=(const ProcessLog&) = delete;
  ~ProcessLog();

  // Reads the whole events at the front, and returns their length. What is no event is counted as
  // lost, since the program can write over its ring.
  size_t Consume(absl::string_view bytes);

  // For a process that still runs, whose latest launches are not lost but merely unfinished.
  void Interrupt() { interrupted_ = true; }
  bool awaits_records() const { return attribution_.unanswered() > 0; }

 private:
  struct OpenCall {
    wire::Begin begin;
    Call call;
    std::shared_ptr<Plan> plan;  // That is made or destroyed.
    std::shared_ptr<CapturedCall> captured;
    Place place;
    uint32_t launches = 0;
    bool failed = false;
  };
  struct Thread {
    NameId ranges = kNoName;
    uint32_t device = 0;
    std::shared_ptr<Plan> created;  // Has the time of cufftCreate, for the thread's next plan.
    Place entered;                  // The driver call that it is in.
  };

  template <typename... Events>
  bool Dispatch(wire::Kind kind, absl::string_view body);

  void On(const wire::Name& name, absl::string_view text);
  void On(const wire::Ranges& ranges, absl::string_view text);
  void On(const wire::Device& device, absl::string_view text);
  void On(const wire::Planned& planned, absl::string_view caller);
  void On(const wire::Failure& failure, absl::string_view text);
  void On(const wire::Cupti& cupti, absl::string_view text);
  void On(const wire::Declared& declared, absl::string_view text);
  void On(const wire::Counted& counted, absl::string_view text);
  void On(const wire::Frame& frame, absl::string_view text);
  void On(const wire::Stack& stack) { totals_.stacks.Describe(StackOf(stack.stack), stack); }
  void On(const wire::CpuPlanned& planned, absl::string_view name) {
    cpu_.OnPlanned(planned, name, StackOf(planned.stack));
  }
  void On(const wire::CpuCall& call) { cpu_.OnCall(call, StackOf(call.stack)); }
  void On(const wire::SourceLine& source, absl::string_view text) {
    totals_.stacks.AddSource(source, text);
  }
  void On(const wire::Enter& enter);
  void On(const wire::Leave& leave);
  void On(const wire::Selected& selected);
  void On(const wire::HostMemory& memory);
  void On(const wire::Check& check);
  void On(const wire::Checked& result) { facts_.OnResult(result); }
  void On(const wire::OutOfMemory& failure);
  void On(const wire::WorkAreaGiven& given);
  void On(const wire::Begin& begin);
  void On(const wire::End& end);
  void On(const wire::Launch& launch);
  void On(const wire::Context& context);
  void On(const wire::Node& node);
  void On(const wire::Copy& copy) { attribution_.OnCopy(copy); }
  void On(const wire::GraphGone& gone) { attribution_.graphs().Forget(gone.graph); }
  void On(const wire::GraphUpdate& update) { attribution_.graphs().Update(update); }
  void On(const wire::Work& work) { attribution_.OnWork(work, NameOf(work.name)); }

  void SetWatched(bool watched);
  void BeginExecution(OpenCall& open, Row& row);
  Row& DeclaredRow(const wire::Declared& declared, absl::string_view text);
  void EndExecution(const OpenCall& open, Span span);
  void EndPlanning(const OpenCall& open, Span span);
  void Locate(int32_t device, Plan& plan) const;
  void EnterCall(OpenCall& open, Action action);
  void PostponeStart(OpenCall& open, int64_t start_ns);
  void LeaveCall(Place place, int64_t end_ns, int64_t tracer_ns);
  OpenCall* FindCall(uint64_t id);
  std::optional<uint32_t> ActionAt(Place place);
  StackId StackOf(uint32_t id);
  NameId NameOf(uint32_t id) const { return id < names_.size() ? names_[id] : kNoName; }

  Totals& totals_;
  uint32_t number_;
  PlanBook plans_;
  Attribution attribution_;
  DataFacts facts_;
  CpuCalls cpu_;
  std::vector<NameId> names_{kNoName};
  std::map<int32_t, uint32_t> gpus_;  // From the process's numbers to those of the totals.
  absl::flat_hash_map<uint64_t, OpenCall> calls_;
  absl::flat_hash_map<uint32_t, Thread> threads_;
  std::map<int32_t, absl::flat_hash_map<std::string, Row*>> declared_rows_;  // By device and text.
  absl::flat_hash_map<uint32_t, StackId> stacks_;
  std::optional<int64_t> selected_since_ns_;
  int64_t selected_ns_ = 0;
  Place pause_;
  std::string flush_fault_;
  bool follows_gap_ = false;
  bool executed_ = false;
  bool heard_of_cupti_ = false;
  bool is_watched_ = false;  // Through CUPTI.
  bool interrupted_ = false;
};

}  // namespace fftprof::collector
