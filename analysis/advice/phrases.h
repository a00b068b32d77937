// Advice as plain sentences.
#pragma once

#include <string>

#include "analysis/advice/advice.h"

namespace fftprof {

// `c2c-f32-1024-b256, in a loop`.
std::string SubjectLabel(const Advice& advice);

// `Pad to 1048576`, `One batch of 256 + pinned memory`.
std::string Describe(const Trial& trial);

// `1.05x`, `11.8x`.
std::string FormatGain(double speedup);

// What the user has to answer before making the change. Empty if it keeps the result.
std::string QuestionAbout(const Trial& trial);

// Empty unless the change is to a step with known lines.
std::vector<std::string> LinesToChange(const Trial& trial);
// `blur.py:12, 14, util.py:3`.
std::string WhereToChange(const Trial& trial);

// What comes with a recommended change, or why another is not recommended. Whole sentences.
std::string RemarkOn(const Trial& trial);

}  // namespace fftprof
