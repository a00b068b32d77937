// The traced command, started as a shell would have started it in fftprof's place.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "profiler/collector/signal_relay.h"

namespace fftprof::collector {

// A command that cannot be run is bad input.
absl::StatusOr<pid_t> StartChild(const std::vector<std::string>& command,
                                 const std::map<std::string, std::string>& variables,
                                 const SignalRelay& signals);

// So that no file of fftprof's takes the place of a standard stream that is closed. A child finds
// it closed still.
void ReserveClosedStreams();

// The other end of a pipe then sees the child close its input or output.
void LeaveStreamsToChild();

// Its wait status, once it has ended. Never waits.
std::optional<int> Reap(pid_t child);

// Ends this process as a child with that wait status ended, but without a second core dump.
[[noreturn]] void EndLike(int wait_status);

}  // namespace fftprof::collector
