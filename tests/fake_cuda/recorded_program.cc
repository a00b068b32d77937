// A program that uses the library on the pretended GPU. Its first argument names what it does.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <iostream>
#include <latch>
#include <map>
#include <thread>
#include <vector>

#include "fftprof/fftprof.h"
#include "tests/fake_cuda/gpu.h"

namespace fftprof {
namespace {

void Calls(Recording& recording, const char* problem, int times, const RangeOptions& options = {}) {
  for (int i = 0; i < times; ++i) {
    const Range range(recording, problem, options);
    fake::Launch("my_bluestein_fft");
  }
}

void Ways(Recording& recording) {
  Calls(recording, "C2C-F32-2^10", 10);
  fake::Launch("elsewhere");
  for (int i = 0; i < 5; ++i) {
    const Range range(recording, "c2c-f32-1024-b1", {.label = "=<b>two"});
    fake::Launch("first");
    Calls(recording, "c2c-f32-8", 1);
  }
}

void Copies(Recording& recording) {
  for (int i = 0; i < 10; ++i) {
    fake::CopyToDevice(fake::Buffer(1), 8192);
    Calls(recording, "c2c-f32-1024", 1);
    const Range range(recording, "c2c-f32-64");
    fake::CopyToDevice(fake::Buffer(2), 512);
    fake::Launch("small");
  }
  Calls(recording, "c2c-f32-16", 2, {.input = fake::Buffer(1, fake::kManaged)});
}

void Replays(Recording& recording) {
  const RangeOptions on_stream{.stream = fake::Buffer(0)};
  Calls(recording, "c2c-f32-64", 1, on_stream);
  fake::BeginCapture();
  Calls(recording, "c2c-f32-64", 2, on_stream);
  const uint32_t graph = fake::EndCapture();
  for (int i = 0; i < 20; ++i) fake::Replay(graph);
}

void InThreads(Recording& recording) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int number = 0; number < 4; ++number) {
    threads.emplace_back([&recording, number] {
      fake::SetDevice(number % 2);
      Calls(recording, "c2c-f32-64", 1000);
    });
  }
}

void WithChildren(Recording& recording) {
  Calls(recording, "c2c-f32-64", 2);
  if (fork() == 0) _exit(recording.Finish().ok() && Recording({"child"}).Finish().ok() ? 0 : 1);
  // The recorder must not be among them.
  while (wait(nullptr) > 0) {
  }
  std::cout << Recording().Finish().error << "\n";
  Calls(recording, "c2c-f32-64", 2);
}

// The GPU of a range that is counted waits for a range of another thread, which then outlasts it.
void Entangled(Recording& recording) {
  std::latch waiting(1);
  std::latch launched(1);
  std::latch counted(1);
  Calls(recording, "c2c-f32-64", 1);
  const std::jthread other([&] {
    waiting.wait();
    const Range range(recording, "c2c-f32-128");
    fake::Launch("first");
    launched.count_down();
    counted.wait();
    fake::Launch("second");
  });
  {
    const Range range(recording, "c2c-f32-64");
    fake::TheTool().on_wait = [&] {
      waiting.count_down();
      launched.wait();
    };
  }
  counted.count_down();
}

void AsADaemon(Recording& recording) {
  for (int descriptor = 3; descriptor < 64; ++descriptor) dup2(STDOUT_FILENO, descriptor);
  std::cout << recording.Finish().error << "\n";
  for (int descriptor = 3; descriptor < 64; ++descriptor) {
    if (close(descriptor) != 0) std::abort();
  }
}

// As ctypes finds it.
void ByLookup(Recording& /*recording*/) {
  void* library = dlopen("libfftprof.so.0", RTLD_NOW | RTLD_NOLOAD);
  const uint64_t range = reinterpret_cast<decltype(&FftprofBegin)>(dlsym(library, "FftprofBegin"))(
      "c2c-f32-8", 9, nullptr, 0, nullptr, nullptr, nullptr);
  fake::Launch("mine");
  reinterpret_cast<decltype(&FftprofEnd)>(dlsym(library, "FftprofEnd"))(range);
}

bool Print(const RecordingResult& result) {
  std::cout << result.report << result.warnings << "capture: " << result.capture << "\n";
  std::cerr << result.error;
  return result.ok();
}

}  // namespace
}  // namespace fftprof

// recorded_program WHAT PATH [counters]
int main(int argc, char** argv) {
  using namespace fftprof;  // NOLINT(google-build-using-namespace)
  const std::map<std::string, std::function<void(Recording&)>> programs = {
      {"ways", Ways},
      {"copies", Copies},
      {"graph", Replays},
      {"threads", InThreads},
      {"children", WithChildren},
      {"entangled", Entangled},
      {"daemon", AsADaemon},
      {"lookup", ByLookup},
      {"stray",
       [](Recording& it) {
         std::jthread(
             [range = std::make_unique<Range>(it, "c2c-f32-8")]() mutable { range.reset(); });
       }},
      {"misspelt", [](Recording& it) { Calls(it, "c2c-f31-64", 3); }},
      {"again", [](Recording& it) { Calls(it, "c2c-f32-64", 3); }},
      {"killed", [](Recording& it) {
         Calls(it, "c2c-f32-64", 7);
         std::raise(SIGKILL);
       }}};
  const std::string what = argv[1];
  bool ok = true;
  for (int round = what == "again" ? 2 : 1; round > 0; --round) {
    Recording recording({.path = argv[2], .counters = argc > 3});
    programs.at(what)(recording);
    ok &= Print(recording.Finish());
  }
  return ok ? 0 : 1;
}
