// A few lines of code for some changes, in each library. The input is x and the output is y. The
// batch is their first axis, or the last where transforms interleave.
#pragma once

#include <array>

#include "analysis/model/framework.h"
#include "analysis/remedies/attempt.h"
#include "analysis/remedies/plan_code.h"

namespace fftprof {

// A call of a module with the interface of numpy.fft. The filter of a convolution is h.
struct FftCall {
  std::string module;
  const char* axes_keyword;
  Problem problem;
  bool batch_last;
  bool sized = false;  // It names the size, as an inverse real transform always must.
  std::string more;    // Further arguments, each after a comma.

  std::string operator()(const std::string& input) const;
};

struct Snippet {
  CodeLines once;
  CodeLines call;  // What runs the transform. If this is empty, the plain call does.
  CodeLines then;
  bool possible = true;
};

struct PythonSnippet : Snippet {
  Framework framework;
  std::string arrays;  // The module with NumPy's functions.
  FftCall fft;
};

// Changes write into it one after the other. It starts with the plan of the candidate in C.
struct Recipe {
  explicit Recipe(const Attempt& attempt);
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;

  // A comment on how the data has to be made, in each Python library.
  void Note(const std::string& text);

  Problem planned;      // That of one call, and of the whole batch where experiments ran on a part.
  std::string execute;  // What runs the plan in C.
  Snippet c;
  std::array<PythonSnippet, 3> python;
  PythonSnippet& torch = python[0];
  PythonSnippet& cupy = python[1];
  PythonSnippet& jax = python[2];
  bool shows_call = true;  // False for a change that leaves the transform's call as it is.
};

inline void Add(CodeLines& lines, const CodeLines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

}  // namespace fftprof
