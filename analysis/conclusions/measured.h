// What a report leads with.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/measured/regimes.h"
#include "analysis/model/fact.h"

namespace fftprof {

// The verdicts of one problem, with their evidence.
std::vector<Fact> VerdictsOf(const ProblemResult& result);
std::vector<Fact> FindingsOf(const ProblemResult& result);

// The answers that many problems give together.
std::vector<Fact> ConclusionsOf(const DeviceResults& device);

// Where along a series the GPU wins: `always`, `never`, `from 16384`, then `repaid`, and then the
// leads that are unproven. Empty with no race.
std::string DescribeBreakEven(const Series& series, const BreakEven& break_even,
                              const std::string& repaid);

// `Of 31 problems: 6 latency-bound, 25 memory-bandwidth-bound.`
std::string DescribeTally(const std::map<Bound, int>& counts);

// `about 3.2 ms a call`, `400 ms once`, `2.15 GB`; empty when unknown.
std::string DescribeStake(const Finding& finding, const char* recurrence = " a call");

// Its code and stake as the label, and its evidence and remedy as the text.
Fact FactOf(const Finding& finding);

// ` (set-up repaid in 3 calls)`; empty when unknown.
std::string RepaidIn(std::optional<int64_t> calls);

}  // namespace fftprof
