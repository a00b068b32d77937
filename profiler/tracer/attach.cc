// Puts the hooks into a process that is already running, for the Python package. Its libraries have
// been bound by then, through the loader's tables or through pointers of their own from dlsym. So
// every word of their static data that holds the address of a hooked function is replaced.
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <string>

#include "profiler/tracer/calls.h"
#include "profiler/tracer/channel.h"
#include "profiler/tracer/data_checks.h"
#include "profiler/tracer/fftw_hooks.h"
#include "profiler/tracer/hook.h"

namespace fftprof::tracer {
namespace {

using Replacements = std::map<uintptr_t, uintptr_t>;
// From each hook that is in place to its function. It is never destroyed, like all shared state.
Replacements& Originals() {
  static auto* const originals = new Replacements;
  return *originals;
}

bool Holds(const dl_phdr_info& module, const ElfW(Phdr) & segment, uintptr_t address) {
  return address - module.dlpi_addr - segment.p_vaddr < segment.p_memsz;
}

// The loader protects the whole pages of a RELRO segment once it has filled them.
void Store(const dl_phdr_info& module, uintptr_t* word, uintptr_t from, uintptr_t to) {
  const auto page_bytes = static_cast<uintptr_t>(getpagesize());
  char* const page = reinterpret_cast<char*>(word) - reinterpret_cast<uintptr_t>(word) % page_bytes;
  const bool is_protected =
      std::any_of(module.dlpi_phdr, module.dlpi_phdr + module.dlpi_phnum, [&](const auto& it) {
        return it.p_type == PT_GNU_RELRO &&
               Holds(module, it, reinterpret_cast<uintptr_t>(page) + page_bytes - 1);
      });
  if (is_protected && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (is_protected) mprotect(page, page_bytes, PROT_READ);
}

// Calls `visit` with each word of the other modules' static data that is a key of `keys`. A
// library's calls of its own functions are left alone.
template <typename Keys, typename Visit>
void ForWordsIn(const Keys& keys, Visit visit) {
  if (keys.empty()) return;
  auto scan = [&, low = keys.begin()->first, high = keys.rbegin()->
               first ](const dl_phdr_info& module) __attribute__((no_sanitize("address"))) {
    const std::span segments(module.dlpi_phdr, module.dlpi_phnum);
    const auto is_own = [&](uintptr_t address) {
      return std::ranges::any_of(segments, [&](const auto& it) {
        return it.p_type == PT_LOAD && Holds(module, it, address);
      });
    };
    if (is_own(reinterpret_cast<uintptr_t>(&Originals))) return;
    for (const auto& segment : segments) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      const uintptr_t start = module.dlpi_addr + segment.p_vaddr;
      for (uintptr_t at = (start + 7) / 8 * 8; at + 8 <= start + segment.p_memsz; at += 8) {
        auto* const word = reinterpret_cast<uintptr_t*>(at);  // NOLINT(performance-no-int-to-ptr)
        const uintptr_t value = *word;
        if (value >= low && value <= high && keys.contains(value) && !is_own(value))
          visit(module, word, value);
      }
    }
  };
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* state) {
        Quietly([&] { (*static_cast<decltype(scan)*>(state))(*module); });
        return 0;
      },
      &scan);
}

void Attach() {
  // Nothing may ask the loader during the scan, so all is looked up before.
  std::map<uintptr_t, std::pair<const Hook*, Target>> functions;
  for (const char* prefix : {"libcufft", "libfftw3", "libmkl_rt"}) {
    for (const std::string& path : LoadedPaths(prefix)) {
      void* const library = LoadedLibrary(path.c_str());
      for (const Hook& hook : AllHooks()) {
        if (void* function = FindIn(library, hook.name).function)
          functions[reinterpret_cast<uintptr_t>(function)] = {&hook, TargetAt(function)};
      }
    }
  }
  ForWordsIn(functions, [&](const dl_phdr_info& module, uintptr_t* word, uintptr_t value) {
    const auto& [hook, real] = functions.at(value);
    const auto redirect = reinterpret_cast<uintptr_t>(hook->redirect(hook->name, real));
    Originals()[redirect] = value;
    Store(module, word, value, redirect);
  });
}

}  // namespace

// Between FftprofStart and FftprofFinish, and from one thread at a time.
FFTPROF_EXPORT void FftprofAttach(int checks_data) {
  ForgetCufftPlans();
  ForgetFftwPlans();
  SetWantsChecks(checks_data != 0);
  Quietly(Attach);
  Quietly([] { AwaitCounters(wire::CounterState::kReady); });
}

// A copy of a hook's address that the program made meanwhile stays valid, and only passes calls on.
FFTPROF_EXPORT void FftprofDetach() {
  Quietly([] {
    ForWordsIn(Originals(), [](const dl_phdr_info& module, uintptr_t* word, uintptr_t value) {
      Store(module, word, value, Originals().at(value));
    });
  });
}

FFTPROF_EXPORT void FftprofSourceLine(int line, const char* text, size_t bytes) {
  Send(wire::SourceLine{line}, {text, bytes});
}

}  // namespace fftprof::tracer
