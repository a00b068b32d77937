// dlsym looks at its return address to tell what RTLD_NEXT and RTLD_DEFAULT mean, so the hook must
// leave by a tail call. The build therefore always optimizes this file, and never instruments it.
// Allocators and sanitizers call here before anything is initialized.
#include <dlfcn.h>

#include "profiler/tracer/hook.h"

namespace fftprof::tracer {
namespace {

bool StartsWith(const char* text, const char* prefix) {
  for (; *prefix != 0; ++text, ++prefix) {
    if (*text != *prefix) return false;
  }
  return true;
}

// Returned by value, since a local whose address is taken would rule the tail call out.
struct Answer {
  void* function;
  bool given;
};

__attribute__((noinline)) Answer Consult(void* handle, const char* name, const void* caller) {
  Answer answer{};
  if (StartsWith(name, "cufft") || StartsWith(name, "__cufft") || StartsWith(name, "cupti") ||
      StartsWith(name, "fftw") || (name[0] != 0 && StartsWith(name + 1, "fftw_")))
    answer.given = Intercept(handle, name, caller, answer.function);
  // The library's functions are the tracer's too, so that ranges from ctypes join the trace.
  if (StartsWith(name, "Fftprof") && handle != RTLD_NEXT && RealDlsym()(handle, name) != nullptr) {
    void* const own = RealDlsym()(RTLD_DEFAULT, name);
    answer = {own, own != nullptr};
  }
  return answer;
}

}  // namespace

Dlsym RealDlsym() {
  static void* real = nullptr;
  // Every glibc keeps the first version. A lookup that failed would call malloc, and a preloaded
  // malloc would call here again.
#ifdef __x86_64__
  constexpr const char* kFirstVersion = "GLIBC_2.2.5";
#else
  constexpr const char* kFirstVersion = "GLIBC_2.17";
#endif
  if (__atomic_load_n(&real, __ATOMIC_RELAXED) == nullptr)
    __atomic_store_n(&real, dlvsym(RTLD_NEXT, "dlsym", kFirstVersion), __ATOMIC_RELAXED);
  return reinterpret_cast<Dlsym>(__atomic_load_n(&real, __ATOMIC_RELAXED));
}

FFTPROF_EXPORT void* ExportDlsym(void* handle, const char* name) __asm__("dlsym");
void* ExportDlsym(void* handle, const char* name) {
  const Answer answer = Consult(handle, name, __builtin_return_address(0));
  if (answer.given) return answer.function;
  return RealDlsym()(handle, name);
}

}  // namespace fftprof::tracer
