// The environment that loads the tracer into a program and into all that it starts.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace fftprof::collector {

// The tracer, under a path that LD_PRELOAD can hold for as long as this lives.
class TracerPath {
 public:
  static absl::StatusOr<std::unique_ptr<TracerPath>> Find();
  TracerPath(const TracerPath&) = delete;
  TracerPath& operator=(const TracerPath&) = delete;
  ~TracerPath();

  const std::string& get() const { return path_; }

 private:
  TracerPath() = default;

  std::string path_;
  std::filesystem::path link_folder_;
};

// The variables to set. They keep what the user's own say.
std::map<std::string, std::string> TracerVariables(const std::string& tracer,
                                                   const std::string& socket_name);

}  // namespace fftprof::collector
