// What the tracer in a program tells the collector in fftprof. Both come from one build, so this
// may change freely. Times are on CLOCK_MONOTONIC.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>

#include "profiler/counters/counts.h"
#include "profiler/tracer/data_sums.h"

namespace fftprof::wire {

// Names the collector's socket, in the abstract namespace.
inline constexpr const char* kSocketVariable = "FFTPROF_TRACE_SOCKET";
// The CUPTI to load into a program that has none of its own, if no other is found.
inline constexpr const char* kCuptiVariable = "FFTPROF_CUPTI";
// Empty, or `FROM_NS UNTIL_NS AWAITS_PROFILER_START RANGE`, where the range may be empty.
inline constexpr const char* kSelectionVariable = "FFTPROF_TRACE_SELECTION";
// `1` if the data of some calls is to be checked.
inline constexpr const char* kChecksVariable = "FFTPROF_TRACE_CHECKS";

inline int64_t Now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

enum class Kind : uint16_t {
  kName,
  kRanges,
  kDevice,
  kPlanned,
  kBegin,
  kEnd,
  kFailure,
  kLaunch,
  kCopy,
  kContext,
  kNode,
  kGraphGone,
  kGraphUpdate,
  kWork,
  kCupti,
  kWorkAreaGiven,
  kDeclared,
  kCounted,
  kHostMemory,
  kFrame,
  kStack,
  kEnter,
  kLeave,
  kSelected,
  kCheck,
  kChecked,
  kOutOfMemory,
  kCpuPlanned,
  kCpuCall,
  kSourceLine,
};

// An event is this, its struct, and then its text, if it has any.
struct Header {
  Kind kind;
  uint16_t bytes;  // Of the struct and the text.
};

inline constexpr size_t kLongestText = 2048;

// Text: a kernel's name.
struct Name {
  static constexpr Kind kKind = Kind::kName;
  uint32_t id;  // From 1; 0 stands for no name.
};

// Text: the NVTX ranges around the thread's calls from here on, outermost first.
struct Ranges {
  static constexpr Kind kKind = Kind::kRanges;
  uint32_t thread;
};

// Text: the GPU's name.
struct Device {
  static constexpr Kind kKind = Kind::kDevice;
  int32_t ordinal;
  int32_t compute_major;
  int32_t compute_minor;
  int32_t multiprocessors;
  int32_t threads_per_multiprocessor;
  int32_t shared_memory_per_block_bytes;
  int32_t l2_bytes;
  int32_t memory_khz;
  int32_t memory_bus_bits;
  int32_t cuda_driver_version;
  int64_t memory_bytes;
  std::array<char, 16> uuid;
};

// After the Device of a GPU that works on the host's memory. As in pb::Gpu.
struct HostMemory {
  static constexpr Kind kKind = Kind::kHostMemory;
  int32_t ordinal;
  int32_t integrated;
  int32_t coherent;
};

// A plan's arguments as cuFFT received them.
struct Geometry {
  struct Side {
    std::array<int64_t, 3> embed;
    int64_t stride;
    int64_t dist;
    int32_t data_type;  // A cudaDataType.
    int32_t has_embed;
  };
  int64_t rank;
  std::array<int64_t, 3> shape;
  int64_t batch;
  Side input;
  Side output;
};

// The rank of a guru plan whose layout a Geometry cannot express.
inline constexpr int64_t kIrregularRank = INT64_MIN;

// Within the call that made the plan. A plan from before a fork comes without one. Text: the path
// of the library or program that called cuFFT.
struct Planned {
  static constexpr Kind kKind = Kind::kPlanned;
  uint64_t plan;
  uint64_t call;
  Geometry geometry;
  int64_t work_bytes;  // Negative when unknown.
  int32_t device;      // Negative when unknown.
  int32_t cufft_version;
  bool own_work_area;  // cuFFT allocated it, and not the program.
};

// By the program, so cuFFT has freed its own.
struct WorkAreaGiven {
  static constexpr Kind kKind = Kind::kWorkAreaGiven;
  uint64_t plan;
};

enum class CallKind : uint8_t { kPlan, kExecute, kDestroy };
enum class Memory : uint8_t { kDevice, kHost, kManaged };

struct Begin {
  static constexpr Kind kKind = Kind::kBegin;
  uint64_t call;
  uint64_t plan;  // 0 when unknown.
  uint64_t input;
  uint64_t output;
  int64_t time_ns;
  uint32_t thread;
  CallKind kind;
  Memory memory;
  bool inverse;
  bool captured;  // Into a graph, so that nothing runs now.
  bool has_callbacks;
  bool multi_gpu;
  bool unselected;  // Outside of what the user chose to trace.
  uint32_t stack;
};

// After a planner of FFTW's returned a plan. One from before a fork or from outside the selection
// has no times. Text: a name for it, in case its geometry is no problem that fftprof can run.
struct CpuPlanned {
  static constexpr Kind kKind = Kind::kCpuPlanned;
  uint64_t plan;
  Geometry geometry;
  int64_t start_ns;
  int64_t end_ns;
  int64_t tracer_ns;
  uint64_t input;
  uint64_t output;
  uint32_t thread;
  uint32_t stack;
  int32_t threads;
  bool inverse;
  bool estimated;
  bool by_mkl;  // Through its copy of FFTW's interface.
};

enum class ComplexInput : uint8_t { kUnchecked, kZero, kReal, kComplex };

// After a plan on the CPU ran or was destroyed. Outside the selection it has no times.
struct CpuCall {
  static constexpr Kind kKind = Kind::kCpuCall;
  uint64_t plan;
  uint64_t input;  // Both are 0 for the plan's own arrays.
  uint64_t output;
  int64_t start_ns;
  int64_t end_ns;
  int64_t tracer_ns;
  uint32_t thread;
  uint32_t stack;
  ComplexInput checked;
  bool destroys;
};

// In place of a Begin, for one of the library's ranges. Text: the problem, a zero byte and the
// label.
struct Declared {
  static constexpr Kind kKind = Kind::kDeclared;
  Begin begin;
  int32_t device;  // Negative when unknown.
  bool wants_counters;
};

// Within a range during which the GPU was not traced. Text: the detail of a fault, if there was
// one.
struct Counted {
  static constexpr Kind kKind = Kind::kCounted;
  uint64_t call;
  int64_t spent_ns;
  Counts counts;
  CuptiFault::Kind fault;
};

struct End {
  static constexpr Kind kKind = Kind::kEnd;
  uint64_t call;
  int64_t time_ns;
  int64_t tracer_ns;  // What the tracer's own code took for the call.
};

// Within the call that failed. Text: the function.
struct Failure {
  static constexpr Kind kKind = Kind::kFailure;
  uint64_t call;
  Geometry geometry;   // Of a plan that could not be made.
  int64_t free_bytes;  // Negative when unknown.
  int32_t device;
  int32_t result;
};

// Within the execution whose data it reads, once it is launched.
struct Check {
  static constexpr Kind kKind = Kind::kCheck;
  uint64_t call;
  uint64_t ticket;
  uint64_t previous;  // The ticket for the output of the thread's last transform, or 0.
  int64_t ordinal;    // Among the calls of this size from this stack, from 1.
  int64_t time_ns;
  bool of_output;
};

struct Checked {
  static constexpr Kind kKind = Kind::kChecked;
  uint64_t ticket;
  DataSums sums;
};

// Within a driver call that found no room on the GPU.
struct OutOfMemory {
  static constexpr Kind kKind = Kind::kOutOfMemory;
  int64_t time_ns;
  int64_t wanted_bytes;
  int64_t free_bytes;  // Negative when unknown.
  uint32_t thread;
  int32_t device;  // Likewise.
};

enum class LaunchKind : uint8_t { kKernel, kGraph, kMemory, kCheck };

// A driver call within a cuFFT call.
struct Launch {
  static constexpr Kind kKind = Kind::kLaunch;
  uint64_t call;
  uint32_t correlation;
  uint32_t name;
  LaunchKind kind;
};

// The frames of a new stack, innermost first. Text: for Python the file, a zero byte and the
// function, and otherwise the path of the executable or library.
struct Frame {
  static constexpr Kind kKind = Kind::kFrame;
  uint64_t address;  // Of native code, as its file numbers them.
  uint32_t stack;    // From 1; 0 stands for none.
  int32_t line;      // Of Python.
};

// Of code that has no file, such as a notebook's cell. Text: the file name in its frames, the name
// to show in its place, and the line, with zero bytes between them.
struct SourceLine {
  static constexpr Kind kKind = Kind::kSourceLine;
  int32_t line;
};

// After the frames of a Python stack.
struct Stack {
  static constexpr Kind kKind = Kind::kStack;
  uint32_t stack;
  bool backward;  // It leads into PyTorch's backward pass.
  bool borrowed;  // From another thread, by one that runs no Python.
};

enum class DriverCall : uint8_t { kKernel, kGraph, kCopy, kWait, kAllocate, kSetUp };

// A driver call outside of cuFFT.
struct Enter {
  static constexpr Kind kKind = Kind::kEnter;
  int64_t time_ns;
  uint32_t correlation;
  uint32_t thread;
  uint32_t stack;
  uint32_t name;  // Of the kernel, or else of the function.
  DriverCall kind;
};

struct Leave {
  static constexpr Kind kKind = Kind::kLeave;
  int64_t time_ns;
  int64_t tracer_ns;
  uint32_t thread;
};

// What the user chose to trace begins or ends, apart from the limits of time. It starts unselected.
struct Selected {
  static constexpr Kind kKind = Kind::kSelected;
  int64_t time_ns;
  bool selected;
};

// A copy that the program asked for, as its driver call returns.
struct Copy {
  static constexpr Kind kKind = Kind::kCopy;
  uint64_t to;
  uint64_t from;
  int64_t end_ns;
  uint32_t correlation;
};

struct Context {
  static constexpr Kind kKind = Kind::kContext;
  uint64_t call;  // The cuFFT call that made CUDA create it, or 0.
  int64_t start_ns;
  int64_t end_ns;
};

struct Node {
  static constexpr Kind kKind = Kind::kNode;
  uint64_t node;
  uint64_t original;  // Of a clone, else 0.
  uint64_t call;      // The cuFFT call being captured, or 0.
  uint32_t graph;
  uint32_t name;
};

struct GraphGone {
  static constexpr Kind kKind = Kind::kGraphGone;
  uint32_t graph;
};

// Launches after `correlation` run the nodes of `source`.
struct GraphUpdate {
  static constexpr Kind kKind = Kind::kGraphUpdate;
  uint32_t graph;
  uint32_t source;
  uint32_t correlation;
};

enum class WorkKind : uint8_t { kKernel, kToDevice, kToHost, kDeviceCopy, kFill };

// What a GPU ran. Both times are 0 when CUPTI lost them.
struct Work {
  static constexpr Kind kKind = Kind::kWork;
  int64_t start_ns;
  int64_t end_ns;
  uint64_t node;
  int64_t amount;  // A kernel's blocks, or else bytes.
  int64_t local_memory_total_bytes;
  uint32_t correlation;
  uint32_t device;
  uint32_t stream;
  uint32_t name;
  int32_t shared_memory_bytes;
  uint16_t threads_per_block;
  uint16_t registers_per_thread;
  WorkKind kind;
  bool pageable;
};

// What the collector does with the GPUs' counters. Once they are free, they stay so.
enum class CounterState : uint8_t { kSettingUp, kReady, kFree };

enum class CuptiState : uint8_t {
  kTracing,
  kNotFound,
  kTooOld,
  kHeld,     // By another profiler, from the start.
  kYielded,  // To the program's own profiler.
  kFailed,   // Text: the call.
  kDropped,  // No change of state.
  kNoDriver,
  kFlushFailed,    // No change either. As CUDA shuts down, nothing may be lost by it.
  kWantsCounters,  // Likewise. The program waits until the counters are free.
};

struct Cupti {
  static constexpr Kind kKind = Kind::kCupti;
  int64_t value;  // The API version, an error code, or a count of dropped records.
  CuptiState state;
};

}  // namespace fftprof::wire
