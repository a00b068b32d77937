// What keeps the collector's memory and the capture bounded, and what counts as near.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fftprof::collector::limit {

// Further transforms share one row, so that the totals stay exact.
inline constexpr size_t kTransforms = 4096;
inline constexpr size_t kKernelNames = 8192;
inline constexpr size_t kRangePatterns = 1024;
inline constexpr size_t kPathsOfAPattern = 8;
inline constexpr size_t kRememberedPlans = 16384;

// For each transform.
inline constexpr size_t kKernelKinds = 96;
inline constexpr uint32_t kKernelPositions = 32;
inline constexpr size_t kNeighbourKinds = 32;
inline constexpr size_t kRanges = 32;

inline constexpr size_t kOtherKernels = 24;

// An entry is a call on the host or a piece of work on the GPU.
inline constexpr size_t kWindowEntries = 32'768;
inline constexpr size_t kKeptEntries = 16 * kWindowEntries;
// So many in a row are preferred where the program does something new, to hold a few long steps.
inline constexpr int kWindowsAfterNews = 4;
// Losing one during which counters were sampled is as bad as a gap of so many times the length.
inline constexpr int kWorthOfASampledWindow = 3;
inline constexpr size_t kKeptSamples = 100'000;
inline constexpr size_t kActions = 100'000;
inline constexpr size_t kStacks = 65'536;
inline constexpr size_t kSiteFrames = 16;
inline constexpr size_t kLineBytes = 200;

// Beyond the first so many checks of an action, only those that show something new are kept.
inline constexpr int kChecksOfAnAction = 96;
inline constexpr size_t kCheckedActions = 4096;
inline constexpr size_t kAwaitedChecks = 8192;

inline constexpr int64_t kSmallestHeldBytes = 1'000'000;
inline constexpr int kHeldPlans = 256;
inline constexpr int kFailedAllocations = 16;

// Records come out of order, and are held back for this long, or until there are this many.
inline constexpr int64_t kHoldNs = 1'000'000'000;
inline constexpr size_t kHeldOperations = 200'000;
// Launches, and nodes of destroyed graphs, that may wait for their records in each process.
inline constexpr size_t kAwaited = 900'000;
inline constexpr size_t kAwaitedNodes = 200'000;
inline constexpr size_t kBuffers = 4096;

// A call follows closely after this much idle time and this many other operations at most.
inline constexpr int64_t kCloseIdleNs = 200'000;
inline constexpr int64_t kCloseOperations = 8;

// Neighbours are this many operations on each side of a call, with no longer gap among them.
inline constexpr size_t kNeighbours = 4;
inline constexpr int64_t kNeighbourGapNs = 1'000'000;

// A copy that is matched by order has at most this many kernels between it and the call, and its
// size lies between these multiples of the call's buffer.
inline constexpr int64_t kKernelsToCopy = 3;
inline constexpr double kSmallestCopy = 1.0 / 16;
inline constexpr double kLargestCopy = 4;

}  // namespace fftprof::collector::limit
