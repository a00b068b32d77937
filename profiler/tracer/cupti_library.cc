#include "profiler/tracer/cupti_library.h"

#include <dlfcn.h>

#include <cstdlib>

#include "profiler/tracer/events.h"

namespace fftprof::tracer {
namespace {

const CuptiFunctions* functions = nullptr;

// A program may yet load the CUPTI of its own toolkit or wheels, and would be given whichever copy
// of that name came first. So look there first.
std::vector<std::string> CuptiCandidates() {
  std::vector<std::string> candidates = LoadedPaths("libcupti");
  if (const char* chosen = std::getenv(wire::kCuptiVariable)) candidates.emplace_back(chosen);
  std::vector<std::string> folders;
  for (const char* neighbour : {"libcufft.", "libcudart.", "libnvrtc."}) {
    for (const std::string& path : LoadedPaths(neighbour)) {
      for (const char* way :
           {"", "../../cuda_cupti/lib/", "../extras/CUPTI/lib64/", "../../../extras/CUPTI/lib64/"})
        folders.push_back(path.substr(0, path.rfind('/') + 1) + way);
    }
  }
  // Counters need a CUPTI that is no older than the headers.
  const std::string own = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  if (folders.empty()) candidates.insert(candidates.end(), {own, FFTPROF_CUPTI_FOLDER "/" + own});
  folders.emplace_back();
  folders.emplace_back(FFTPROF_CUPTI_FOLDER "/");
  for (const std::string& folder : folders) {
    for (const char* name : {"libcupti.so.13", "libcupti.so.12"})
      candidates.push_back(folder + name);
  }
  return candidates;
}

}  // namespace

void* OpenCupti() {
  for (const std::string& path : CuptiCandidates()) {
    if (void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NODELETE)) return library;
    dlerror();
  }
  return nullptr;
}

const CuptiFunctions& Cupti() { return *functions; }

void UseCupti(void* library) {
  if (functions == nullptr) functions = new CuptiFunctions{library};
}

}  // namespace fftprof::tracer
