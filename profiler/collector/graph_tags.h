// Which captured call each node of a CUDA graph came from. A replay calls no cuFFT function, so
// this is all that ties its kernels to a transform.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "profiler/collector/operation.h"

namespace fftprof::collector {

struct CapturedCall {
  Call call;
  wire::Begin begin;
  NameId ranges = kNoName;
  uint32_t nodes = 0;
  // Each run of the node at this position is one replay. Not every node runs, so it is the first
  // that was seen to.
  std::optional<uint32_t> counted_position;
};

struct NodeTag {
  std::shared_ptr<CapturedCall> captured;  // Null for the program's own nodes.
  uint32_t position = 0;
  NameId name = kNoName;
};

class GraphTags {
 public:
  // A clone keeps its original's tag, and any other node gets `tag`.
  void Add(const wire::Node& node, NodeTag tag);
  void Update(const wire::GraphUpdate& update);
  void Forget(uint32_t graph);

  // As of the launch with that correlation. Null for a node of no call.
  const NodeTag* Find(uint64_t node, uint32_t correlation) const;

 private:
  struct Version {
    uint32_t after_correlation = 0;
    NodeTag tag;
  };
  const NodeTag* Latest(uint64_t node) const;

  absl::flat_hash_map<uint64_t, std::vector<Version>> tags_;
  absl::flat_hash_map<uint32_t, std::vector<uint64_t>> nodes_;  // In order of creation.
  std::deque<uint64_t> destroyed_;                              // Their records may still come.
};

}  // namespace fftprof::collector
