#include <exception>
#include <iostream>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  try {
    return fftprof::RunCommandLine(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "fftprof: error: " << error.what() << "\n";
    return 1;
  }
}
