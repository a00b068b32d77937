// Runs programs as a user would.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/checks.h"

namespace fftprof {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs a bash command in `folder`, with the fftprof under test on PATH, no GPU in sight, and a
// cache of its own.
Outcome Shell(const Scratch& folder, const std::string& command);

// The same with fake_gpu_worker.cc in place of the cuFFT worker, answering from that capture.
Outcome ShellWithFakeGpu(const Scratch& folder, const std::string& capture,
                         const std::string& command);

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

bool IsInstalled(const std::string& program);

// Rows by column name. Throws on a row of the wrong length.
using CsvRow = std::map<std::string, std::string>;
std::vector<CsvRow> ParseCsv(const std::string& csv);
std::vector<std::string> Column(const std::vector<CsvRow>& rows, const std::string& name);

}  // namespace fftprof
