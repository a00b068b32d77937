// The subcommands, one file each.
#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cli/options.h"

namespace fftprof {

struct RunFlags {
  Flag problem;
  ProblemFlags transform;
  MeasureFlags measure;
  std::string format = "text";
  Flag output;
};
absl::Status Run(const RunFlags& flags, const std::vector<std::string>& arguments);

struct ReportFlags {
  std::vector<std::string> captures;
  std::string format = "text";
  Flag output;
};
absl::Status Report(const ReportFlags& flags);

struct DoctorFlags {
  std::string device = "0";
};
absl::Status Doctor(const DoctorFlags& flags);

}  // namespace fftprof
