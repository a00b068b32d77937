#include "profiler/collector/graph_tags.h"

#include <algorithm>

#include "profiler/collector/limits.h"

namespace fftprof::collector {
namespace {

const Row* RowOfTag(const NodeTag* tag) {
  return tag == nullptr || !tag->captured ? nullptr : tag->captured->call.row;
}

}  // namespace

const NodeTag* GraphTags::Latest(uint64_t node) const {
  const auto found = tags_.find(node);
  return found == tags_.end() ? nullptr : &found->second.back().tag;
}

void GraphTags::Add(const wire::Node& node, NodeTag tag) {
  // A clone is announced twice: as made, and as cloned.
  std::vector<uint64_t>& nodes = nodes_[node.graph];
  if (nodes.empty() || nodes.back() != node.node) nodes.push_back(node.node);
  if (const NodeTag* original = Latest(node.original)) tag = *original;
  if (tag.captured) tags_[node.node] = {{0, std::move(tag)}};
}

void GraphTags::Update(const wire::GraphUpdate& update) {
  const auto targets = nodes_.find(update.graph);
  const auto sources = nodes_.find(update.source);
  if (targets == nodes_.end() || sources == nodes_.end()) return;
  for (size_t i = 0; i < std::min(targets->second.size(), sources->second.size()); ++i) {
    const NodeTag* source = Latest(sources->second[i]);
    if (RowOfTag(source) == RowOfTag(Latest(targets->second[i]))) continue;
    Version version{update.correlation, source == nullptr ? NodeTag() : *source};
    std::vector<Version>& versions = tags_[targets->second[i]];
    if (versions.size() >= limit::kAwaitedNodes / 4)
      versions.erase(versions.begin(), versions.begin() + std::ssize(versions) / 2);
    versions.push_back(std::move(version));
  }
}

void GraphTags::Forget(uint32_t graph) {
  const auto entry = nodes_.extract(graph);
  if (entry.empty()) return;
  for (const uint64_t node : entry.mapped()) {
    if (tags_.contains(node)) destroyed_.push_back(node);
  }
  for (; destroyed_.size() > limit::kAwaitedNodes; destroyed_.pop_front())
    tags_.erase(destroyed_[0]);
}

const NodeTag* GraphTags::Find(uint64_t node, uint32_t correlation) const {
  const auto found = tags_.find(node);
  if (found == tags_.end()) return nullptr;
  const std::vector<Version>& versions = found->second;
  const auto later = std::partition_point(versions.begin(), versions.end(), [&](const Version& it) {
    return it.after_correlation < correlation;
  });
  return later != versions.begin() && std::prev(later)->tag.captured ? &std::prev(later)->tag
                                                                     : nullptr;
}

}  // namespace fftprof::collector
