#pragma once

namespace fftprof {

// Returns the exit status.
int RunCommandLine(int argc, char** argv);

}  // namespace fftprof
