#include "profiler/tracer/cupti_callbacks.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "profiler/tracer/calls.h"
#include "profiler/tracer/channel.h"
#include "profiler/tracer/driver.h"
#include "profiler/tracer/flusher.h"
#include "profiler/tracer/guest.h"
#include "profiler/tracer/out_of_memory.h"
#include "profiler/tracer/selection.h"
#include "profiler/tracer/stacks.h"

namespace fftprof::tracer {
namespace {

enum class Role : uint8_t {
  kNone,
  kKernel,
  kGraph,
  kMemory,  // A copy or a fill whose addresses are not read.
  kLinearCopy,
  kCopy2d,
  kCopy3d,
  kWait,
  kAllocate,
  kSetUp,
  kBeginCapture,
  kEndCapture,
  kGraphUpdate,
  kContext,
  kProfilerStart,
  kProfilerStop,
};

// By name, so that the variants of a newer driver are found too. The first that fits counts.
Role RoleOf(std::string_view function) {
  for (const auto& [prefix, role] : {std::pair{"cuLaunchKernel", Role::kKernel},
                                     {"cuLaunchCooperativeKernel", Role::kKernel},
                                     {"cuGraphLaunch", Role::kGraph},
                                     {"cuGraphExecUpdate", Role::kGraphUpdate},
                                     {"cuDevicePrimaryCtxRetain", Role::kContext},
                                     {"cuCtxCreate", Role::kContext},
                                     {"cuMemcpyHtoD_v2", Role::kLinearCopy},
                                     {"cuMemcpyDtoH_v2", Role::kLinearCopy},
                                     {"cuMemcpyHtoDAsync_v2", Role::kLinearCopy},
                                     {"cuMemcpyDtoHAsync_v2", Role::kLinearCopy},
                                     {"cuMemcpyAsync", Role::kLinearCopy},
                                     {"cuMemcpy_ptds", Role::kLinearCopy},
                                     {"cuMemcpy2D_v2", Role::kCopy2d},
                                     {"cuMemcpy2DUnaligned_v2", Role::kCopy2d},
                                     {"cuMemcpy2DAsync_v2", Role::kCopy2d},
                                     {"cuMemcpy3D_v2", Role::kCopy3d},
                                     {"cuMemcpy3DAsync_v2", Role::kCopy3d},
                                     {"cuMemcpy", Role::kMemory},
                                     {"cuMemset", Role::kMemory},
                                     {"cuCtxSynchronize", Role::kWait},
                                     {"cuStreamSynchronize", Role::kWait},
                                     {"cuEventSynchronize", Role::kWait},
                                     {"cuMemAlloc", Role::kAllocate},
                                     {"cuMemFree", Role::kAllocate},
                                     {"cuMemHostAlloc", Role::kAllocate},
                                     {"cuMemHostRegister", Role::kAllocate},
                                     {"cuMemHostUnregister", Role::kAllocate},
                                     {"cuMemGetInfo", Role::kAllocate},
                                     {"cuMemCreate", Role::kAllocate},
                                     {"cuMemRelease", Role::kAllocate},
                                     {"cuMemMap", Role::kAllocate},
                                     {"cuMemUnmap", Role::kAllocate},
                                     {"cuMemSetAccess", Role::kAllocate},
                                     {"cuMemPoolTrimTo", Role::kAllocate},
                                     {"cuModuleLoad", Role::kSetUp},
                                     {"cuModuleUnload", Role::kSetUp},
                                     {"cuLibraryLoad", Role::kSetUp},
                                     {"cuLibraryUnload", Role::kSetUp},
                                     {"cuLink", Role::kSetUp},
                                     {"cuGraphInstantiate", Role::kSetUp},
                                     {"cuStreamCreate", Role::kSetUp},
                                     {"cuStreamDestroy", Role::kSetUp},
                                     {"cuStreamBeginCapture", Role::kBeginCapture},
                                     {"cuStreamEndCapture", Role::kEndCapture},
                                     {"cuProfilerStart", Role::kProfilerStart},
                                     {"cuProfilerStop", Role::kProfilerStop}}) {
    if (function.starts_with(prefix)) return function == "cuMemcpy" ? Role::kLinearCopy : role;
  }
  return Role::kNone;
}

std::array<Role, 2048> roles;
thread_local bool made_context = false;
thread_local int open_captures = 0;
std::atomic<int> captures_of_all_threads;  // From before each begins.

bool HasAddresses(Role role) { return role >= Role::kLinearCopy && role <= Role::kCopy3d; }

wire::DriverCall KindOf(Role role) {
  if (role == Role::kWait) return wire::DriverCall::kWait;
  if (role == Role::kAllocate) return wire::DriverCall::kAllocate;
  // What is captured into a graph runs nothing yet.
  if (role >= Role::kSetUp || open_captures > 0) return wire::DriverCall::kSetUp;
  return role == Role::kKernel  ? wire::DriverCall::kKernel
         : role == Role::kGraph ? wire::DriverCall::kGraph
                                : wire::DriverCall::kCopy;
}

template <typename Parameters>
const Parameters& ParametersOf(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

template <typename Description>
std::pair<uint64_t, uint64_t> PitchedAddresses(const CUpti_CallbackData& call) {
  const Description* copy = ParametersOf<const Description*>(call);
  if (copy == nullptr) return {};
  return {copy->dstDevice, copy->srcDevice};
}

void OnCopyReturned(Role role, const CUpti_CallbackData& call) {
  std::pair<uint64_t, uint64_t> addresses;
  if (role == Role::kLinearCopy) {
    // They all start with these two.
    const auto& copy = ParametersOf<cuMemcpy_params>(call);
    addresses = {copy.dst, copy.src};
  } else {
    addresses = role == Role::kCopy2d ? PitchedAddresses<CUDA_MEMCPY2D>(call)
                                      : PitchedAddresses<CUDA_MEMCPY3D>(call);
  }
  Send(wire::Copy{addresses.first, addresses.second, wire::Now(), call.correlationId});
}

// Once a module is unloaded, as with a plan, records may carry its names for later kernels. So a
// kernel's name is taken at its launch.
void OnOwnLaunch(Role role, const CUpti_CallbackData& call) {
  const int64_t start_ns = wire::Now();
  OpenCall& open = CurrentCall();
  open.last_kernel = role == Role::kKernel ? NameId(call.symbolName) : 0;
  if (open.captured) return;
  const wire::LaunchKind kind = open.checking           ? wire::LaunchKind::kCheck
                                : role == Role::kKernel ? wire::LaunchKind::kKernel
                                : role == Role::kGraph  ? wire::LaunchKind::kGraph
                                                        : wire::LaunchKind::kMemory;
  Send(wire::Launch{open.id, call.correlationId, open.last_kernel, kind});
  open.tracer_ns += wire::Now() - start_ns;
}

// CUPTI keeps a word from a call's entry to its exit, which here is the tracer's time, or 0 for a
// call that is not reported.
void OnEnter(Role role, const CUpti_CallbackData& call) {
  const int64_t start_ns = wire::Now();
  // A program whose FFTs no hook sees has no plan to tell its GPU.
  thread_local std::pair<uint32_t, CUcontext> announced;
  if (const std::pair now(Generation(), call.context);
      role <= Role::kGraph && std::exchange(announced, now) != now)
    AnnounceDevice();
  Send(wire::Enter{start_ns, call.correlationId, ThreadId(), CurrentStack(),
                   NameId(role == Role::kKernel ? call.symbolName : call.functionName),
                   KindOf(role)});
  *call.correlationData = std::max<int64_t>(1, wire::Now() - start_ns);
}

bool Succeeded(const CUpti_CallbackData& call) {
  return *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

void OnAllocationFailed(const CUpti_CallbackData& call) {
  const std::string_view function = call.functionName;
  const bool is_for_gpu = function == "cuMemAlloc_v2" || function == "cuMemCreate" ||
                          function.starts_with("cuMemAllocAsync") ||
                          function.starts_with("cuMemAllocFromPoolAsync");
  // The size is the second parameter of each.
  if (is_for_gpu &&
      *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_ERROR_OUT_OF_MEMORY)
    ReportOutOfMemory(IsAnyThreadCapturing() ? nullptr : call.context,
                      static_cast<int64_t>(ParametersOf<cuMemAlloc_v2_params>(call).bytesize));
}

void OnGraphUpdated(const CUpti_CallbackData& call) {
  const auto& update = ParametersOf<cuGraphExecUpdate_v2_params>(call);
  wire::GraphUpdate event{.correlation = call.correlationId};
  if (Succeeded(call) && Cupti().graph_exec_id.function != nullptr &&
      Cupti().graph_exec_id(update.hGraphExec, &event.graph) == CUPTI_SUCCESS &&
      Cupti().graph_id(update.hGraph, &event.source) == CUPTI_SUCCESS)
    Send(event);
}

void OnDriverEntry(Role role, const CUpti_CallbackData& call) {
  const OpenCall& open = CurrentCall();
  *call.correlationData = 0;
  if (role == Role::kBeginCapture) ++captures_of_all_threads;
  if (role == Role::kContext) {
    made_context = false;
    *call.correlationData = wire::Now();
  } else if (role >= Role::kProfilerStart) {
    SetGate(Gate::kProfiler, role == Role::kProfilerStart);
  } else if (open.id == 0) {
    if (IsSelected()) OnEnter(role, call);
  } else if (open.timed && role < Role::kWait) {
    OnOwnLaunch(role, call);
  }
}

void OnDriverExit(Role role, const CUpti_CallbackData& call) {
  const auto kept = static_cast<int64_t>(*call.correlationData);
  if (role == Role::kContext) {
    if (!std::exchange(made_context, false)) return;
    // A short program would be over before the counters are set up. The wait is no part of its
    // time.
    const int64_t took_ns = wire::Now() - kept;
    AwaitCounters(wire::CounterState::kReady);
    const int64_t end_ns = wire::Now();
    return Send(wire::Context{CurrentCall().id, end_ns - took_ns, end_ns});
  }
  if (role == Role::kBeginCapture) Succeeded(call) ? ++open_captures : --captures_of_all_threads;
  // A relaxed capture may be ended by another thread.
  if (role == Role::kEndCapture && (open_captures > 0 || Succeeded(call)))
    --captures_of_all_threads;
  if (role == Role::kEndCapture && open_captures > 0) --open_captures;
  if (role == Role::kAllocate && kept != 0 && !Succeeded(call)) OnAllocationFailed(call);
  if (role == Role::kGraphUpdate) OnGraphUpdated(call);
  if (HasAddresses(role) && (kept != 0 || CurrentCall().declared)) OnCopyReturned(role, call);
  if (kept != 0) Send(wire::Leave{wire::Now(), kept, ThreadId()});
}

void OnGraphChange(CUpti_CallbackId id, const CUpti_GraphData& data) {
  uint32_t graph = 0;
  if (id == CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING) {
    if (Cupti().graph_exec_id.function != nullptr &&
        Cupti().graph_exec_id(data.graphExec, &graph) == CUPTI_SUCCESS)
      Send(wire::GraphGone{graph});
    return;
  }
  Cupti().graph_id(data.graph, &graph);
  if (id == CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING) return Send(wire::GraphGone{graph});
  const OpenCall& open = CurrentCall();
  wire::Node node{.call = open.captured ? open.id : 0, .graph = graph, .name = open.last_kernel};
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
    Cupti().node_id(data.originalNode, &node.original);
  if (Cupti().node_id(data.node, &node.node) == CUPTI_SUCCESS) Send(node);
}

}  // namespace

void CUPTIAPI OnCallback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                         const void* data) noexcept {
  Quietly([&] {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      const auto& call = *static_cast<const CUpti_CallbackData*>(data);
      (call.callbackSite == CUPTI_API_ENTER ? OnDriverEntry : OnDriverExit)(roles.at(id), call);
    } else if (domain != CUPTI_CB_DOMAIN_RESOURCE) {
      // CUPTI has shut itself down.
      AbandonFlusher();
      Send(wire::Cupti{.state = wire::CuptiState::kFailed}, "tracing");
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
      made_context = true;
    } else {
      const void* graph = static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor;
      OnGraphChange(id, *static_cast<const CUpti_GraphData*>(graph));
    }
  });
}

bool IsAnyThreadCapturing() { return captures_of_all_threads > 0; }

CUptiResult EnableCallbacks(CUpti_SubscriberHandle subscriber) {
  for (CUpti_CallbackId id = 1; id < roles.size(); ++id) {
    const char* name = nullptr;
    if (Cupti().callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS ||
        name == nullptr)
      continue;
    roles[id] = RoleOf(name);
    if (roles[id] == Role::kNone) continue;
    const CUptiResult result =
        Cupti().enable_callback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (result != CUPTI_SUCCESS && roles[id] == Role::kKernel) return result;
  }
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING}) {
    const CUptiResult result = Cupti().enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
    if (result != CUPTI_SUCCESS) return result;
  }
  // CUPTI_CBID_STATE_FATAL_ERROR, which older releases lack.
  Cupti().enable_callback(1, subscriber, static_cast<CUpti_CallbackDomain>(6), 1);
  return CUPTI_SUCCESS;
}

}  // namespace fftprof::tracer
