#include <csignal>
#include <exception>
#include <iostream>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  // A limit on the size of files then reads as an error. Unlike SIG_IGN, no child inherits this.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  try {
    return fftprof::RunCommandLine(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "fftprof: error: out of memory; the input is too large for this machine or job\n";
    return 1;
  } catch (const std::exception& error) {
    std::cerr << "fftprof: error: " << error.what() << "\n";
    return 1;
  }
}
