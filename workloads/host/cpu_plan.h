// Plans of an FFT library on the CPU. Each such library defines these functions in its own folder,
// and a worker links one of them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"

namespace fftprof {

inline constexpr int kPlanAlignment = 16;

enum class Planning {
  kEstimate,    // Instant, and leaves the buffers alone.
  kMeasure,     // Overwrites the buffers. Past its time limit it gives the estimated plan.
  kFromWisdom,  // A measured plan that is already known, or NotFound.
};

struct PlanOptions {
  int threads = 1;
  Planning planning = Planning::kEstimate;
  double time_limit_s = 0;
  bool unaligned = false;       // For ExecuteOn at any address. It rules out SIMD.
  bool may_copy = false;        // The input may be copied to the output, and transformed there.
  bool searches_alone = false;  // No search is made that would keep several CPUs busy.
};

// Planners are not thread-safe: make and destroy plans on one thread.
class CpuPlan {
 public:
  using Executor = std::function<void(std::byte* input, std::byte* output)>;

  CpuPlan(Executor execute, std::byte* input, std::byte* output)
      : execute_(std::move(execute)), input_(input), output_(output) {}

  // The buffers must outlive the plan. NotFound if the library has no such plan.
  static absl::StatusOr<CpuPlan> Create(const Problem& problem, std::byte* input, std::byte* output,
                                        const PlanOptions& options);

  // The library's own transposition: a plan that copies one side of a batch to another layout.
  static absl::StatusOr<CpuPlan> CreateCopy(const Problem& from, const Problem& to, Side side,
                                            std::byte* input, std::byte* output,
                                            const PlanOptions& options);

  void Execute() const { ExecuteOn(input_, output_); }
  // The addresses must be aligned like those it was made with, modulo kPlanAlignment.
  void ExecuteOn(std::byte* input, std::byte* output) const { execute_(input, output); }

 private:
  Executor execute_;
  std::byte* input_;
  std::byte* output_;
};

pb::Backend LinkedCpuBackend();

// Comes before any plan, and adds the library's version. Unavailable if it is not installed.
absl::Status OpenCpuLibrary(pb::Cpu& cpu);

// Whether the library times the plans that it makes so. Without a cycle counter, as in some builds
// for arm64, FFTW silently estimates instead.
bool LibraryTimesPlans(Planning planning);

// FFTW follows wisdom even when it is only asked to estimate, so wisdom is set aside for such
// plans. Planning does this itself; call it first to keep the change-over out of a timing.
void PrepareFor(Planning planning);

// Without the searches that ran out of time, which FFTW would never try again.
std::string ExportWisdom(Precision precision);

// Damaged wisdom is ignored.
void ImportWisdom(Precision precision, const std::string& wisdom);

}  // namespace fftprof
