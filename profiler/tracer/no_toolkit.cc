// A tracer built without a CUDA toolkit counts calls and plans only.
#include "profiler/tracer/activity.h"
#include "profiler/tracer/counting.h"

namespace fftprof::tracer {

void StartTracing() {}
void StopTracing() {}
void FlushBeforeCudaExits() {}
bool BeginCounting(const std::string& /*key*/, bool /*can_wait*/) { return false; }
void EndCounting(bool /*counted*/, uint64_t /*call*/) {}
void StopCounting() {}

}  // namespace fftprof::tracer
