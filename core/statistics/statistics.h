// Order statistics of timing samples.
#pragma once

#include <vector>

namespace fftprof {

struct Summary {
  int count = 0;
  double median = 0;
  // The interquartile range over the median.
  double spread = 0;
  // Half the width of the median's 95% confidence interval, over the median. It comes from ranks,
  // so it assumes nothing about the distribution.
  double uncertainty = 0;
};

// All zero for no samples.
Summary Summarize(std::vector<double> samples);

double Median(std::vector<double> samples);

// The larger of two positive amounts over the smaller.
inline double Factor(double a, double b) { return a > b ? a / b : b / a; }

}  // namespace fftprof
