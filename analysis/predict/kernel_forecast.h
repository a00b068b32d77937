// The time of a call's kernels on a GPU that was not measured.
//
// Kernels are held back by the chip and by DRAM at once. With C the time that the chip alone would
// need and D that of DRAM alone, they take (C^p + D^p)^(1/p). A measurement gives C from its
// headroom and D from its bytes, and p is whatever makes them yield the measured time. C and D are
// then scaled to the other GPU.
#pragma once

#include "analysis/measured/result.h"
#include "analysis/predict/machine_model.h"
#include "core/statistics/significance.h"

namespace fftprof {

// What a forecast rests on, from best to worst.
enum class Basis { kHeadroom, kTime, kProblem };
// `headroom`, `measured_time` or `problem`.
const char* Name(Basis basis);

struct KernelForecast {
  Basis basis = Basis::kProblem;
  Interval time_us;
  double chip_us = 0;
  double dram_bytes = 0;  // 0 if the data stays in L2.
  double work_bytes = 0;
  bool fills_gpu = true;
  bool partly_cached = false;  // On either GPU, so that the DRAM bytes are uncertain.
};

KernelForecast ForecastKernels(const Observation& measured, const MachineModel& source,
                               const MachineModel& target);
KernelForecast ForecastKernels(const Problem& problem, const MachineModel& target);

// Of a kernel of which only the time is known, and perhaps the DRAM bytes. `beside` is the
// transform whose arrays it is taken to work on, and may be null.
Interval ForecastOtherKernel(double time_us, std::optional<double> counted_bytes,
                             const Observation* beside, const MachineModel& source,
                             const MachineModel& target);

}  // namespace fftprof
