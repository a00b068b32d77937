// An old driver's NVML, with one hot GPU that three processes use.
#include <cstdint>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** device) {
  *device = "device";
  return std::strcmp(uuid, "GPU-1") == 0 || std::strcmp(uuid, "MIG-3") == 0 ? 0 : 6;
}

int nvmlSystemGetDriverVersion(char* text, unsigned length) {
  std::strncpy(text, "525.60", length);
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, uint64_t* reasons) {
  *reasons = 0x40;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void* /*device*/, unsigned* count, void* /*entries*/) {
  *count = 3;
  return 7;
}
}
// NOLINTEND(readability-identifier-naming)
