// What is known of a transform's calls. `run`, `trace`, the library, `import` and `predict` each
// have an adapter that makes one, and the byte model, the verdict, the findings and the pairing of
// two devices work on it.
#pragma once

#include "analysis/model/bound.h"
#include "analysis/model/costs.h"
#include "analysis/model/framework.h"
#include "analysis/model/peaks.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/problem/problem.h"

namespace fftprof {

// One call. Kernel, memcpy and overhead add up to the wall time; the optional parts, where known,
// add up to the memcpy and the overhead.
struct TimeBreakdown {
  double wall_us = 0;
  double kernel_us = 0;
  double memcpy_us = 0;
  double overhead_us = 0;
  std::optional<double> to_device_us;
  std::optional<double> to_host_us;
  std::optional<double> launch_us;
  std::optional<double> wait_us;
};

enum class Algorithm { kOther, kDirectPrime, kBluesteinInOneKernel, kBluesteinInPasses };

struct KernelResult {
  const pb::Kernel* record = nullptr;
  absl::string_view name;  // Mangled. Empty where it is not known.
  double time_us = 0;      // Scaled to the untraced call.
  Algorithm algorithm = Algorithm::kOther;
  double spill_bytes = 0;
  double model_bytes = 0;
};

enum class ByteSource { kCounters, kModel };

const char* Name(ByteSource source);

// The bytes of one resident call, and how they stand against the roofs.
struct Traffic {
  double minimum_bytes = 0;
  // What the kernels read and write, wherever it is held. Always modelled.
  double moved_bytes = 0;
  double dram_bytes = 0;
  ByteSource source = ByteSource::kModel;
  // The model had no kernels to go by, or cannot know what a stride wastes.
  bool lower_bound = false;
  // The model cannot tell how much of the data the cache holds.
  bool partly_cached = false;
  // dram_bytes over minimum_bytes. Unknown for a call so small that the count is mostly of other
  // traffic.
  std::optional<double> passes;
  double dram_gbs = 0;

  // The memory level that serves the call: DRAM, or the cache when the data stays there.
  bool in_cache = false;
  double level_bytes = 0;
  double level_gbs = 0;
  std::optional<double> level_roof_gbs;
  std::optional<double> roof_share;
  bool datasheet_roof = false;  // None was measured, and the DRAM's pin rate stands in.

  double gflops = 0;  // Nominal.
  double flops_per_byte = 0;
  std::optional<double> roof_gflops;
  std::optional<double> ridge_flops_per_byte;

  // Whether dram_bytes, and what follows from it, may be far too low.
  bool is_lower_bound() const { return lower_bound && source == ByteSource::kModel && !in_cache; }
};

// The busiest of the counted arithmetic and shared-memory units, while kernels run.
struct BusiestUnit {
  const char* name = "";
  double share = 0;
};

inline constexpr const char* kIssueUnit = "instruction issue";
inline constexpr const char* kL1Unit = "shared memory and L1";
inline constexpr const char* kFp64Unit = "FP64 arithmetic";

// How much faster the resident call runs with DRAM out of the way: a lower bound on what faster
// memory could ever give.
struct Headroom {
  double speedup = 1;
  std::string weakness;  // Why the true figure may be far higher, as a clause.
  double saved_us = 0;

  bool uneven = false;  // The alias sizes disagree: the time depends on where the pages lie.

  bool is_weak() const { return !weakness.empty(); }
};

enum class Origin {
  kMeasured,
  kImported,  // Its times are of the device alone, so the overhead is unknown and not zero.
  kProgram,   // Traced, or recorded through the library.
  kPredicted,
};

// Pointers lead into the capture.
struct Observation {
  Origin origin = Origin::kMeasured;
  const Library* library = nullptr;
  Framework framework = Framework::kCufft;
  std::string spelling;
  std::string label;  // That the program gave its own kernels.
  Problem problem;    // Has no shape if a traced plan was not understood.

  // A device that is not described is the default instance.
  const pb::Gpu* gpu = &pb::Gpu::default_instance();
  const pb::Cpu* host = &pb::Cpu::default_instance();
  const pb::Roofs* roofs = nullptr;  // May be null.
  std::optional<Peaks> peaks;
  const pb::Conditions* conditions = &pb::Conditions::default_instance();
  const char* crowded_by = nullptr;  // What ran beside its kernels for much of their time.
  int threads = 0;                   // On a CPU.

  double calls = 1;        // That a finding's stake is summed over.
  TimeBreakdown resident;  // One call on data that is already there.
  // Time that kernels of several transforms take at once is divided among them, whatever each got
  // done. So rates go by all the time that its kernels ran, which is longer by this factor.
  double stretch = 1;
  std::optional<std::vector<KernelResult>> kernels;  // Of one call, in order.
  // cuFFT may run the batch in parts that fit L2, with the same kernels for each.
  size_t chunks = 1;
  // What an empty kernel takes, or on a CPU and in an imported file, the quickest call.
  std::optional<double> fixed_us;
  std::optional<double> cached_transform_us;  // On a CPU: one transform whose data is in cache.
  std::optional<int64_t> work_area_bytes;
  const pb::Counters* counters = nullptr;
  const pb::Energy* energy = nullptr;
  std::optional<Headroom> headroom;
  std::optional<std::string> headroom_withheld;  // Why, as a clause.
  std::optional<std::string> roofs_withheld;     // Why no roof applies to it, as a clause.

  HostCopies copies;
  std::optional<LoopOfCalls> loop;
  std::optional<SetupCost> setup;  // A trace has one for all of its transforms instead.

  // These follow from the rest, through AddTraffic and KernelLimits.
  Traffic traffic;
  std::optional<BusiestUnit> busiest_unit;
  Verdict resident_verdict;

  const std::string& name() const { return spelling; }
  const std::string& device() const { return on_gpu() ? gpu->name() : host->name(); }
  bool on_gpu() const { return library->on_gpu(); }
  bool is_imported() const { return origin == Origin::kImported; }
  bool is_declared() const { return library == &kOwnKernels; }
  bool has_problem() const { return !problem.shape.empty(); }
  bool has_traffic() const { return traffic.minimum_bytes > 0 && !roofs_withheld; }
  // For one resident call.
  std::optional<double> joules() const {
    return energy == nullptr ? std::nullopt
                             : std::optional(energy->watts() * energy->call_us() / 1e6);
  }
  // `DRAM`, `L2` or `cache`.
  const char* level() const { return !traffic.in_cache ? "DRAM" : on_gpu() ? "L2" : "cache"; }
  // How many kernels each element goes through. Needs the kernels.
  size_t stages() const { return kernels->size() / chunks; }
};

using Observations = std::vector<const Observation*>;

template <typename Item>
std::vector<const Item*> Pointers(const std::vector<Item>& items) {
  std::vector<const Item*> pointers;
  pointers.reserve(items.size());
  for (const Item& item : items) pointers.push_back(&item);
  return pointers;
}

// Those of a measurement or a declaration, with or without DRAM's. May be null.
template <typename Record>
const pb::Counters* CountersIn(const Record& record) {
  if (record.has_counters()) return &record.counters();
  return record.has_unit_counters() ? &record.unit_counters() : nullptr;
}

// A fixed cost from the roofs, capped if they were measured on a shared GPU.
double TrustedFixedCost(const pb::Roofs& roofs, double measured_us);

// What launching a resident call and waiting for it should cost on this machine.
double ExpectedLaunchMicroseconds(const Observation& result);

// Whether another process was not only present but took turns on the GPU.
bool WasPreempted(const Observation& result);

}  // namespace fftprof
