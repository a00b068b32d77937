// The CUPTI that the tracer uses. Two copies in a process clash, so the program's own comes first.
#pragma once

#include <cupti.h>

#include "profiler/tracer/symbols.h"

namespace fftprof::tracer {

// Null when there is none. It is never unloaded, which would crash it.
void* OpenCupti();

// NOLINTBEGIN(bugprone-macro-parentheses): `member` is declared here.
#define FFTPROF_CUPTI_FUNCTION(member, name) \
  decltype(&(name)) member = reinterpret_cast<decltype(&(name))>(FindIn(library, #name).function)
// NOLINTEND(bugprone-macro-parentheses)

// The tracer links no CUPTI, and exports hooks under some of these names.
struct CuptiFunctions {
  void* library = nullptr;
  FFTPROF_CUPTI_FUNCTION(get_version, cuptiGetVersion);
  FFTPROF_CUPTI_FUNCTION(subscribe, cuptiSubscribe);
  FFTPROF_CUPTI_FUNCTION(unsubscribe, cuptiUnsubscribe);
  FFTPROF_CUPTI_FUNCTION(enable_callback, cuptiEnableCallback);
  FFTPROF_CUPTI_FUNCTION(callback_name, cuptiGetCallbackName);
  FFTPROF_CUPTI_FUNCTION(timestamp, cuptiGetTimestamp);
  FFTPROF_CUPTI_FUNCTION(register_buffers, cuptiActivityRegisterCallbacks);
  FFTPROF_CUPTI_FUNCTION(enable, cuptiActivityEnable);
  FFTPROF_CUPTI_FUNCTION(disable, cuptiActivityDisable);
  FFTPROF_CUPTI_FUNCTION(flush, cuptiActivityFlushAll);
  FFTPROF_CUPTI_FUNCTION(next_record, cuptiActivityGetNextRecord);
  FFTPROF_CUPTI_FUNCTION(dropped_records, cuptiActivityGetNumDroppedRecords);
  FFTPROF_CUPTI_FUNCTION(graph_id, cuptiGetGraphId);
  FFTPROF_CUPTI_FUNCTION(node_id, cuptiGetGraphNodeId);
  // Null before CUDA 12.3.
  Target graph_exec_id = FindIn(library, "cuptiGetGraphExecId");
};

// Valid once UseCupti was called. The first library stays in use.
const CuptiFunctions& Cupti();
void UseCupti(void* library);

}  // namespace fftprof::tracer
