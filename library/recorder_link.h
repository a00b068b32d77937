// The `fftprof` that turns this process's events into a capture. In a process of its own, it keeps
// Abseil and Protocol Buffers out of the program, and outlives a crash of it.
#pragma once

#include <cstdint>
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
  // The program may have closed it, and given its number to a file of its own.
  bool HasSocket() const;

  int socket_ = -1;
  uint64_t inode_ = 0;
};

}  // namespace fftprof::library
