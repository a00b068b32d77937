// The calls into CUPTI that tests make fail, one at a time.
#pragma once

#include <array>

namespace fftprof {

inline constexpr std::array kTracingSteps = {"cuptiSubscribe", "cuptiEnableCallback",
                                             "cuptiActivityRegisterCallbacks",
                                             "cuptiActivityEnable", "cuptiActivityFlushAll"};

inline constexpr std::array kCountingSteps = {"cuptiProfilerInitialize",
                                              "cuptiProfilerDeviceSupported",
                                              "cuptiDeviceGetChipName",
                                              "cuptiProfilerGetCounterAvailability",
                                              "cuptiProfilerHostInitialize",
                                              "cuptiProfilerHostConfigAddMetrics",
                                              "cuptiProfilerHostGetConfigImageSize",
                                              "cuptiProfilerHostGetConfigImage",
                                              "cuptiRangeProfilerEnable",
                                              "cuptiRangeProfilerGetCounterDataSize",
                                              "cuptiRangeProfilerCounterDataImageInitialize",
                                              "cuptiRangeProfilerSetConfig",
                                              "cuptiRangeProfilerStart",
                                              "cuptiRangeProfilerPushRange",
                                              "cuptiRangeProfilerPopRange",
                                              "cuptiRangeProfilerStop",
                                              "cuptiRangeProfilerDecodeData",
                                              "cuptiProfilerHostEvaluateToGpuValues"};

}  // namespace fftprof
