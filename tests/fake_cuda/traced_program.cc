// A program for `trace` to watch on the pretended GPU. Its first argument names what it does.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <cupti_profiler_target.h>
#include <nvtx3/nvToolsExt.h>

#include "tests/fake_cuda/gpu.h"
#include "tests/trace/known_data.h"

namespace fftprof {
namespace {

using fake::Buffer;

cufftHandle Plan(int length) {
  cufftHandle plan = 0;
  Check(cufftPlan1d(&plan, length, CUFFT_C2C, 1));
  return plan;
}

void Call(cufftHandle plan, int64_t times, fake::Memory memory = fake::kDevice) {
  for (int64_t i = 0; i < times; ++i)
    Check(cufftExecC2C(plan, Buffer(1), Buffer(2, memory), CUFFT_FORWARD));
}

template <typename Function>
Function* Find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

// Each library's first plan has the same handle, and only its own library knows its rank.
void ThreeLibraries() {
  const cufftHandle linked = Plan(12);
  void* old = dlopen("libcufft.so.10", RTLD_NOW);
  cufftHandle found = 0;
  Check(Find<decltype(cufftPlan3d)>(old, "cufftPlan3d")(&found, 10, 10, 10, CUFFT_C2C));
  Check(Find<int()>(dlopen("libfake_plugin.so", RTLD_NOW), "Transform")());
  Check(Find<decltype(cufftExecC2C)>(old, "cufftExecC2C")(found, Buffer(1), Buffer(2),
                                                          CUFFT_FORWARD));
  Check(Find<decltype(cufftExecC2C)>(RTLD_DEFAULT, "cufftExecC2C")(linked, Buffer(1), Buffer(2),
                                                                   CUFFT_FORWARD));
  // What no library has must not be found in the tracer.
  Check(dlsym(RTLD_DEFAULT, "cufftXtExecDescriptorZ2D") == nullptr && dlerror() != nullptr ? 0 : 1);
  Check(dlsym(RTLD_NEXT, "puts") == dlsym(RTLD_DEFAULT, "puts") ? 0 : 1);
}

void Threads() {
  std::vector<std::jthread> threads;
  for (int number = 1; number <= 4; ++number) {
    threads.emplace_back([number] {
      fake::SetDevice(number % 2);
      Call(Plan(number * 100), number * 1000);
    });
  }
}

void Forks() {
  const cufftHandle plan = Plan(64);
  Call(plan, 5);
  // Forks while another thread is in the tracer.
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) nvtxRangeEnd(nvtxRangeStartA("busy"));
  });
  for (int child = 0; child < 20; ++child) {
    if (fork() == 0) {
      fake::TheTool().recording = false;
      Call(plan, 2);
      child % 2 == 0 ? _exit(0) : std::exit(0);
    }
    int status = 0;
    wait(&status);
    Check(status);
  }
  Call(plan, 5);
}

void Graph() {
  cufftHandle plan = 0;
  Check(cufftPlan2d(&plan, 32, 32, CUFFT_C2C));
  Check(cufftSetStream(plan, Buffer<CUstream_st>(0)));
  Call(plan, 1);
  fake::BeginCapture();
  Call(plan, 2);
  fake::Launch("filter");
  const uint32_t graph = fake::EndCapture();
  Check(cufftDestroy(plan));
  nvtxRangePushA("replays");
  for (int i = 0; i < 50; ++i) fake::Replay(graph);
  nvtxRangePop();
}

void Parts() {
  const cufftHandle inside = Plan(64);
  const cufftHandle outside = Plan(128);
  for (int step = 0; step < 50; ++step) {
    if (step == 20) fake::PlainCall(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    if (step == 30) fake::PlainCall(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
    Call(outside, 1);
    fake::Launch("outside");
    usleep(2000);
    nvtxRangePushA(("solve " + std::to_string(step)).c_str());
    Call(inside, 1);
    fake::Launch("inside");
    nvtxRangePop();
  }
}

// Runs until that file exists, and then tells whether a tool still watches.
void Until(const char* file) {
  const cufftHandle plan = Plan(64);
  for (; access(file, F_OK) != 0; usleep(500)) Call(plan, 1);
  std::ofstream("tool") << (fake::TheTool().recording ? "there" : "gone");
  std::exit(5);
}

void Surrounded() {
  const cufftHandle plan = Plan(1024);
  nvtxRangePushA("train <b>");
  for (int step = 0; step < 40; ++step) {
    nvtxRangePushA(("step " + std::to_string(step)).c_str());
    fake::CopyToDevice(Buffer(1), 8192);
    Call(plan, 1);
    nvtxRangePop();
  }
  nvtxRangePop();
}

void Unusual() {
  Call(Plan(16), 2, fake::kManaged);
  Call(Plan(32), 2, fake::kHost);
  const cufftHandle with_callback = Plan(64);
  Check(cufftXtSetCallback(with_callback, nullptr, CUFFT_CB_LD_COMPLEX, nullptr));
  Call(with_callback, 2);
  Check(cufftXtExecDescriptor(Plan(128), Buffer<cudaLibXtDesc>(1), Buffer<cudaLibXtDesc>(2),
                              CUFFT_FORWARD));
  cufftHandle plan = 0;
  Check(cufftPlan1d(&plan, 256, CUFFT_C2C, 2'000'000) - CUFFT_ALLOC_FAILED);
  Check(cufftExecC2C(777, Buffer(1), Buffer(2), CUFFT_FORWARD) - CUFFT_INVALID_PLAN);
}

void Undone() {
  const cufftHandle plan = Plan(64);
  Check(cufftXtSetCallback(plan, nullptr, CUFFT_CB_LD_COMPLEX, nullptr));
  Check(cufftXtClearCallback(plan, CUFFT_CB_LD_COMPLEX));
  Check(cufftSetWorkArea(plan, Buffer(3)));
  Call(plan, 2);
  Check(cufftExecC2C(777, Buffer(1), Buffer(2), CUFFT_FORWARD) - CUFFT_INVALID_PLAN);
}

// Sets a callback in libcufft.so.12 and in an older one, and clears that of the latter.
void JitCallbacks() {
  using Set = int(int, const void*, uintptr_t, uintptr_t, const void*, const void*);
  const cufftHandle plan = Plan(64);
  Check(Find<Set>(RTLD_DEFAULT, "cufftXtSetJITCallback")(plan, "name", 1, 1, nullptr, "callback"));
  Call(plan, 1);
  void* old = dlopen("libcufft.so.11", RTLD_NOW);
  cufftHandle cleared = 0;
  Check(Find<decltype(cufftPlan1d)>(old, "cufftPlan1d")(&cleared, 32, CUFFT_C2C, 1));
  Check(Find<Set>(old, "cufftXtSetJITCallback")(cleared, "code", 4, CUFFT_CB_ST_REAL, "callback",
                                                ""));
  Check(
      Find<decltype(cufftXtClearCallback)>(old, "cufftXtClearCallback")(cleared, CUFFT_CB_ST_REAL));
  Check(Find<decltype(cufftExecC2C)>(old, "cufftExecC2C")(cleared, Buffer(1), Buffer(2),
                                                          CUFFT_FORWARD));
}

void Guru() {
  using Axes = std::vector<std::array<int64_t, 3>>;
  const auto call = [](const Axes& axes, const Axes& batch, int input_type) {
    cufftHandle plan = 0;
    size_t work_bytes = 0;
    Check(cufftCreate(&plan));
    Check(Find<int(int, int, const void*, int, const void*, int, int, int, size_t*, int)>(
        RTLD_DEFAULT, "cufftXtMakePlanGuru64")(plan, static_cast<int>(axes.size()), axes.data(),
                                               static_cast<int>(batch.size()), batch.data(),
                                               input_type, CUDA_C_32F, CUDA_C_32F, &work_bytes, 1));
    Call(plan, 1);
  };
  call({{16, 1, 1}, {8, 16, 16}}, {{6, 128, 128}}, CUDA_C_32F);
  call({{4, 10, 6}, {10, 1, 1}}, {}, CUDA_R_32F);
  call({{8, 4, 4}}, {{4, 1, 1}, {5, 32, 32}}, CUDA_C_32F);
}

void OwnProfiler() {
  const cufftHandle plan = Plan(64);
  Call(plan, 3);
  CUpti_SubscriberHandle handle = nullptr;
  Check(cuptiSubscribe(
      &handle, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr));
  Call(plan, 4);
}

// Prints each of two signals that it gets, until half a second after the first.
void CountSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  Call(Plan(64), 1);
  std::cout << "ready" << std::endl;
  for (timespec patience{60, 0};; patience = {0, 500'000'000}) {
    const int number = sigtimedwait(&signals, nullptr, &patience);
    if (number < 0) return;
    std::cout << "signal " << number << std::endl;
  }
}

// The handler interrupts the tracer, in the one hook under which the stand-in takes no lock.
void ExitFromHandler() {
  static const cufftHandle plan = Plan(64);
  std::atexit([] { cufftDestroy(plan); });
  std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
  // The first call from a line looks its function up, and no handler may exit from within dlopen.
  std::once_flag armed;
  while (true) {
    cufftSetStream(plan, nullptr);
    std::call_once(armed, [] { ualarm(2000, 0); });
  }
}

void KnownData() {
  static std::vector<double2> memory(1 << 20);
  TransformKnownData(
      [](const void* data, size_t bytes) { return std::memcpy(memory.data(), data, bytes); },
      Buffer(1));
}

// The stand-in computes nothing, so these outputs stay as they are set here. The second has one
// imaginary value that is far above rounding, and yet too small to show in the mean.
void NearlyRealOutputs() {
  for (const int length : {1 << 19, 1 << 20}) {
    std::vector<float2> in(length, {1, 1});
    std::vector<float2> out(length, {1, 2e-7F});
    if (length == 1 << 20) out[77].y = 1e-3F;
    const cufftHandle plan = Plan(length);
    for (int i = 0; i < 4; ++i) Check(cufftExecC2C(plan, in.data(), out.data(), CUFFT_INVERSE));
  }
}

// Only the last transform's data may be checked.
void NotToBeChecked() {
  std::vector<float2> data(1024, {1, 0});
  const auto call = [&](cufftHandle plan, void* in, void* out = Buffer(1)) {
    for (int i = 0; i < 5; ++i) Check(cufftXtExec(plan, in, out, CUFFT_FORWARD));
  };
  call(Plan(8), Buffer(1, fake::kManaged));
  call(Plan(16), Buffer(1, fake::kHost));
  call(Plan(32), data.data(), Buffer(1, fake::kManaged));
  call(Plan(48), &data[0].y);
  const cufftHandle with_callback = Plan(64);
  Check(cufftXtSetCallback(with_callback, nullptr, CUFFT_CB_LD_COMPLEX, nullptr));
  call(with_callback, data.data());
  const cufftHandle on_several = Plan(128);
  auto* descriptor = reinterpret_cast<cudaLibXtDesc*>(data.data());
  for (int i = 0; i < 5; ++i)
    Check(cufftXtExecDescriptor(on_several, descriptor, descriptor, CUFFT_FORWARD));
  fake::PlainCall(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2);
  std::jthread([&] { call(Plan(256), data.data()); }).join();
  fake::PlainCall(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
  call(Plan(512), data.data());
}

// Two plans are idle when an allocation fails, and one of them never ran.
void NoRoom() {
  const cufftHandle destroyed = Plan(32);
  Call(destroyed, 1);
  Check(cufftDestroy(destroyed));
  Call(Plan(64), 3);
  Plan(128);
  Call(Plan(256), 500);
  fake::FailToAllocate(8'000'000);
}

// A transform, and then an end of some kind.
std::function<void()> EndWith(const std::function<void()>& end) {
  return [=] {
    Call(Plan(64), 10);
    end();
  };
}

}  // namespace
}  // namespace fftprof

int main(int argc, char** argv) {
  using namespace fftprof;  // NOLINT(google-build-using-namespace)
  const std::map<std::string, std::function<void()>> programs = {
      {"every_way", [] { TransformInEveryWay(Buffer(1), Buffer(2)); }},
      {"three_libraries", ThreeLibraries},
      {"threads", Threads},
      {"forks", Forks},
      {"graph", Graph},
      {"parts", Parts},
      {"until", [&] { Until(argv[argc - 1]); }},
      {"surrounded", Surrounded},
      {"unusual", Unusual},
      {"known_data", KnownData},
      {"not_to_be_checked", NotToBeChecked},
      {"nearly_real_outputs", NearlyRealOutputs},
      {"no_room", NoRoom},
      {"undone", Undone},
      {"jit_callbacks", JitCallbacks},
      {"guru", Guru},
      {"pthread_exit", EndWith([] {
         std::thread([] { usleep(300'000), Call(Plan(8), 1); }).detach();
         pthread_exit(nullptr);
       })},
      {"own_profiler", OwnProfiler},
      {"own_counters", EndWith([] {
         usleep(100'000);
         // The sampler is a sibling of this process.
         const std::string alive =
             "pgrep -P " + std::to_string(getppid()) + " -f worker-cufft >/dev/null";
         const bool was_alive = std::system(alive.c_str()) == 0;
         CUpti_Profiler_Initialize_Params parameters{CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
         if (const auto initialize =
                 Find<decltype(cuptiProfilerInitialize)>(RTLD_DEFAULT, "cuptiProfilerInitialize"))
           initialize(&parameters);
         std::exit(was_alive && std::system(alive.c_str()) != 0 ? 0 : 1);
       })},
      {"count_signals", CountSignals},
      {"exit_from_handler", ExitFromHandler},
      {"static", [] { fake::Launch("_Z11regular_fftILj64EEvv"); }},
      {"loop", [&] { Call(Plan(1024), std::stoll(argv[argc - 1])); }},
      {"_exit", EndWith([] { _exit(7); })},
      {"crash", EndWith([] { std::raise(SIGSEGV); })},
      {"exec", EndWith([&] { execlp(argv[0], argv[0], "loop", "5", nullptr); })},
      {"at_exit", EndWith([] { std::atexit([] { Call(Plan(8), 1); }); })},
      {"hang", EndWith([] { sleep(60); })}};
  programs.at(argv[1])();
}
