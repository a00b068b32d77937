#include <algorithm>

#include "workloads/cuda/repack_kernels.h"

namespace fftprof {
namespace {

constexpr int kRepackThreads = 256;
constexpr int kItemsPerThread = 8;
constexpr int kTileBits = 11;
constexpr int kTileItems = kRepackThreads * kItemsPerThread;
static_assert(kTileItems == 1 << kTileBits);
constexpr int kMostLaneBits = 5;

// A tile is 2^lane_bits transforms by as many points as fill it.
struct Tiling {
  StridedArray array;
  int64_t points;
  int64_t tiles_across;  // The batch.
  int64_t tiles;
  int lane_bits;
  bool even;  // The points of a transform are equally far apart, across its rows too.
};

__device__ int64_t StridedOffset(const Tiling& tiling, int64_t transform, int64_t point) {
  const StridedArray& array = tiling.array;
  if (tiling.even) return transform * array.dist + point * array.pitch.z;
  const int64_t row = point / array.shape.z;
  const int64_t slab = row / array.shape.y;
  return OffsetOf({transform, {slab, row - slab * array.shape.y, point - row * array.shape.z}},
                  array.pitch, array.dist);
}

// Neighbouring threads take neighbouring transforms on the strided side, and neighbouring points on
// the packed side, so that both are read and written in whole sectors.
template <typename Element, bool kGathers>
__global__ void RepackTiles(Tiling tiling, Element* strided, Element* packed) {
  // An extra element in each row keeps a column's elements in different banks.
  __shared__ Element tile[kTileItems + (1 << kMostLaneBits)];
  const int point_bits = kTileBits - tiling.lane_bits;
  for (int64_t index = blockIdx.x; index < tiling.tiles; index += gridDim.x) {
    const int64_t first_transform = index % tiling.tiles_across << tiling.lane_bits;
    const int64_t first_point = index / tiling.tiles_across << point_bits;
#pragma unroll
    for (int step = 0; step < 2; ++step) {
      const bool loads = step == 0;
      const bool on_strided = loads == kGathers;
      Element values[kItemsPerThread] = {};
      int slots[kItemsPerThread];
#pragma unroll
      for (int i = 0; i < kItemsPerThread; ++i) {
        const int item = i * kRepackThreads + threadIdx.x;
        const int lane = on_strided ? item & ((1 << tiling.lane_bits) - 1) : item >> point_bits;
        const int along = on_strided ? item >> tiling.lane_bits : item & ((1 << point_bits) - 1);
        const int64_t transform = first_transform + lane;
        const int64_t point = first_point + along;
        slots[i] = (lane << point_bits) + lane + along;
        if (transform >= tiling.array.batch || point >= tiling.points) continue;
        Element* element = on_strided ? strided + StridedOffset(tiling, transform, point)
                                      : packed + transform * tiling.points + point;
        if (loads) {
          values[i] = *element;
        } else {
          *element = tile[slots[i]];
        }
      }
      // After all loads, so that they are in flight together.
#pragma unroll
      for (int i = 0; i < kItemsPerThread && loads; ++i) tile[slots[i]] = values[i];
      __syncthreads();
    }
  }
}

// Without interleaving there is nothing to transpose.
template <typename Element, bool kGathers>
__global__ void RepackRows(Tiling tiling, Element* strided, Element* packed) {
  const int64_t count = tiling.points * tiling.array.batch;
  for (int64_t i = int64_t{blockIdx.x} * kRepackThreads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * kRepackThreads) {
    const int64_t transform = i / tiling.points;
    Element& element = strided[StridedOffset(tiling, transform, i - transform * tiling.points)];
    if (kGathers) {
      packed[i] = element;
    } else {
      element = packed[i];
    }
  }
}

Tiling TilingOf(const StridedArray& array) {
  const Axes& n = array.shape;
  Tiling tiling{array, n.x * n.y * n.z};
  tiling.even = (n.y == 1 || array.pitch.y == n.z * array.pitch.z) &&
                (n.x == 1 || array.pitch.x == n.y * n.z * array.pitch.z);
  while (array.dist < array.pitch.z && tiling.lane_bits < kMostLaneBits &&
         int64_t{1} << tiling.lane_bits < array.batch) {
    ++tiling.lane_bits;
  }
  const auto tiles_of = [](int64_t count, int bits) { return ((count - 1) >> bits) + 1; };
  tiling.tiles_across = tiles_of(array.batch, tiling.lane_bits);
  tiling.tiles = tiling.tiles_across * tiles_of(tiling.points, kTileBits - tiling.lane_bits);
  return tiling;
}

template <typename Element>
cudaError_t LaunchOn(const Tiling& tiling, Repack direction, void* strided, void* packed,
                     cudaStream_t stream) {
  const bool gathers = direction == Repack::kGather;
  auto kernel = gathers ? RepackTiles<Element, true> : RepackTiles<Element, false>;
  int64_t blocks = tiling.tiles;
  if (tiling.lane_bits == 0) {
    kernel = gathers ? RepackRows<Element, true> : RepackRows<Element, false>;
    blocks = (tiling.points * tiling.array.batch - 1) / kRepackThreads + 1;
  }
  kernel<<<static_cast<unsigned>(std::min<int64_t>(blocks, 1 << 20)), kRepackThreads, 0, stream>>>(
      tiling, static_cast<Element*>(strided), static_cast<Element*>(packed));
  return cudaGetLastError();
}

}  // namespace

cudaError_t LaunchRepack(const StridedArray& array, Repack direction, void* strided, void* packed,
                         cudaStream_t stream) {
  auto launch = LaunchOn<uint4>;
  if (array.element_bytes == 8) launch = LaunchOn<uint2>;
  if (array.element_bytes == 4) launch = LaunchOn<uint32_t>;
  if (array.element_bytes == 2) launch = LaunchOn<uint16_t>;
  return launch(TilingOf(array), direction, strided, packed, stream);
}

}  // namespace fftprof
