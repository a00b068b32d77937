// NVIDIA's tools may refuse to start when CUDA_INJECTION64_PATH names another. So
// within one of them the tracer gives way, and only counts the calls and plans of what it runs.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace fftprof::tracer {
namespace {

__attribute__((constructor)) void GiveWayToLaunchers() {
  for (const std::string_view tool :
       {"ncu", "nv-nsight-cu-cli", "nsys", "compute-sanitizer", "nvprof"}) {
    if (tool != program_invocation_short_name) continue;
    for (const char* variable : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
      const char* path = std::getenv(variable);
      if (path != nullptr && std::strstr(path, "libfftprof-tracer") != nullptr) unsetenv(variable);
    }
  }
}

}  // namespace
}  // namespace fftprof::tracer
