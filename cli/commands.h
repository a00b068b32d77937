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

struct SweepFlags {
  SelectionFlags selection;
  MeasureFlags measure{.cpu_plan_seconds = "4", .cpu_budget = "0.5"};
  bool defines_work = false;  // Some flag of those two was given.
  std::string format = "text";
  Flag output;
  Flag shard;
  Flag resume;  // Empty when given without a capture.
};
absl::Status Sweep(const SweepFlags& flags, const std::vector<std::string>& arguments);

struct TraceFlags {
  std::vector<std::string> command;
  Flag output;
  PartFlags part;
  bool details = false;
  bool anonymous = false;
  bool recalibrate = false;
  bool no_data_checks = false;
  std::string counters = "auto";
};
// Returns only if the command was not started. Otherwise this process ends as the command did.
absl::Status Trace(const TraceFlags& flags, const std::vector<std::string>& arguments);

// For the library, with the arguments of library/protocol.h.
absl::Status Record(const std::vector<std::string>& arguments);

struct AdviseFlags {
  Flag subject;  // A capture or a problem.
  ProblemFlags transform;
  bool names_transform = false;  // Some flag of those was given.
  MeasureFlags measure{.scenarios = ""};
  BudgetFlags budget;
  std::string format = "text";
  Flag output;
};
absl::Status GiveAdvice(AdviseFlags flags, const std::vector<std::string>& arguments);

struct ReportFlags {
  std::vector<std::string> captures;
  std::string format;  // Empty: by the output's extension, else text.
  Flag output;
  bool details = false;
};
absl::Status Report(const ReportFlags& flags);

struct CompareFlags {
  std::vector<std::string> captures;
  std::string scenarios = "resident";
  GateFlags gate;
  std::string format;
  Flag output;
};
// False when the gate finds a regression.
absl::StatusOr<bool> CompareCaptures(const CompareFlags& flags);

struct PredictFlags {
  Flag subject;  // A capture or a problem.
  Flag gpu;
  Flag host_speed;
  std::vector<std::string> catalogues;
  bool list = false;
  std::string format;
  Flag output;
};
absl::Status PredictOnGpu(const PredictFlags& flags);

struct ImportFlags {
  std::string file;
  Flag output;
  Flag gpu;
  std::vector<std::string> catalogues;
};
absl::Status Import(const ImportFlags& flags);

struct DoctorFlags {
  Flag device;
};
absl::Status Doctor(const DoctorFlags& flags);

absl::Status Explain(const std::string& word);

}  // namespace fftprof
