// The `fftprof` that turns this process's events into a capture. In a process of its own, it keeps
// Abseil and Protocol Buffers out of the program, and outlives a crash of it.
#pragma once

#include <string>
#include <vector>

namespace fftprof::library {

class RecorderLink {
 public:
  RecorderLink() = default;
  RecorderLink(const RecorderLink&) = delete;
  RecorderLink& operator=(const RecorderLink&) = delete;
  ~RecorderLink();

  // These return the texts of protocol.h, of which the first is the error.
  std::vector<std::string> Start(const std::string& path, unsigned flags);
  std::vector<std::string> Finish();

 private:
  std::vector<std::string> Receive(size_t count) const;

  int socket_ = -1;
};

}  // namespace fftprof::library
