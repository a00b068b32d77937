// The code of recommended changes, as listings.
#pragma once

#include "analysis/advice/advice.h"
#include "report/format/document.h"

namespace fftprof {

// In C, and on a GPU in each Python library. One that cannot make a change gets a comment.
std::vector<Listing::Code> CodeOf(const Trial& trial);

// Of the recommended changes. Of those that take the same code, only the first.
// The library of a traced program comes first, or alone.
std::vector<Listing> RecipesOf(const Advice& advice, bool only_own = false);

}  // namespace fftprof
