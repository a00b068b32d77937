// The library does not hook dlsym, as the tracer does.
#include <dlfcn.h>

#include "profiler/tracer/symbols.h"

namespace fftprof::tracer {

Dlsym RealDlsym() { return dlsym; }

}  // namespace fftprof::tracer
