// Each process's calls in order, with the work that they launched. Whole windows are kept from all
// through the run, and the calls between them are only counted.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "profiler/collector/burst_schedule.h"
#include "profiler/collector/row.h"
#include "profiler/collector/stacks.h"

namespace fftprof::collector {

struct Span {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
};

struct Action {
  pb::Action::Kind kind = pb::Action::KIND_KERNEL;
  NameId name = kNoName;
  const Row* row = nullptr;
  StackId stack = kNoStack;
  bool pageable = false;
};

// One call of one process. Both count from 1.
struct Place {
  uint32_t process = 0;
  uint64_t call = 0;
};

class Sequences {
 public:
  struct Call {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    int64_t tracer_ns = 0;
    uint64_t input = 0;
    uint64_t output = 0;
    uint32_t thread = 0;
    uint32_t action = 0;
  };

  Place AddCall(uint32_t process, const Action& action, uint32_t thread, int64_t start_ns);
  // Null once it is no longer kept.
  Call* Find(Place place);
  // The work gets the stack of its call.
  void AddWork(Place place, Action action, const wire::Work& work);

  // While the counters are sampled, windows are worth more.
  void SetSampled(bool sampled) { sampled_ = sampled; }
  // From the first call of each window to the end of its work.
  std::vector<Span> Spans() const;
  Progress progress() const { return {calls_, actions_.size()}; }

  // The actions' names and sites are still NameIds and StackIds.
  void Finish(int64_t origin_ns, pb::Program& program) const;

 private:
  struct Work {
    int64_t start_ns;
    int64_t end_ns;
    int64_t bytes;
    uint32_t call;
    uint32_t action;
    uint32_t device;
    uint32_t stream;
  };
  struct Window {
    uint64_t first_call = 1;
    int novelty = 0;  // Above 0 where the program began to do something new, and just after that.
    std::vector<Call> calls;
    std::vector<Work> works;
    absl::flat_hash_map<uint32_t, int64_t> skipped;  // The calls after these, by action.
    bool sampled = false;

    size_t size() const { return calls.size() + works.size(); }
  };
  struct Process {
    uint64_t calls = 0;
    std::deque<Window> windows;
  };

  uint32_t IndexOf(Action action, Window& window);
  Window* WindowOf(Place place);
  void SkipFrom(size_t call, Window& window);
  void DropLeastTelling();

  std::map<uint32_t, Process> processes_;
  std::vector<Action> actions_;
  absl::flat_hash_map<std::tuple<int, NameId, const Row*, StackId, bool>, uint32_t> action_index_;
  absl::flat_hash_set<std::pair<int, StackId>> seen_;
  size_t size_ = 0;
  uint64_t calls_ = 0;
  bool sampled_ = false;
};

}  // namespace fftprof::collector
