#include "analysis/loops/loop.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "analysis/model/kernel_names.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// An operation that takes this share of the step is never merged with others.
constexpr double kStandsAlone = 0.1;
// A rare one below this share is left out of a summary.
constexpr double kNegligible = 0.001;
constexpr double kNegligibleWork = 0.01;

std::pair<std::string, int> LineKey(const pb::Frame& frame) { return {frame.file(), frame.line()}; }

// The small kernels of each line become one row.
std::vector<StepOperation> MergeKernels(const std::vector<StepOperation>& operations,
                                        double step_us) {
  std::map<std::tuple<const pb::Frame*, bool, bool>, std::pair<size_t, const StepOperation*>>
      groups;
  std::vector<StepOperation> rows;
  for (const StepOperation& it : operations) {
    if (it.kind != pb::Action::KIND_KERNEL || it.frames.empty() ||
        it.time_us() >= kStandsAlone * step_us) {
      rows.push_back(it);
      continue;
    }
    auto& [row, costliest] =
        groups.try_emplace({it.frames[0], it.backward, it.is_fft_kernel}, rows.size(), &it)
            .first->second;
    if (row == rows.size()) {
      rows.push_back(it);
      continue;
    }
    if (it.time_us() > costliest->time_us()) costliest = &it;
    rows[row].Absorb(it);
    rows[row].name = Shortened(BriefKernelName(costliest->name), 24) + " and others";
  }
  return rows;
}

}  // namespace

const char* Name(StepPart part) {
  return std::array{"fft",        "other_kernels", "copies",  "gaps",   "launching", "planning",
                    "allocating", "loading",       "cpu_fft", "waking", "host_work", "unsampled"}
      .at(static_cast<size_t>(part));
}

Frames FramesOf(const pb::Program& program, const pb::Action& action) {
  Frames frames;
  if (!action.has_site()) return frames;
  for (const uint32_t frame : program.sites(static_cast<int>(action.site())).frames()) {
    // Nothing is left of an anonymous one that had only a function.
    if (const pb::Frame& it = program.frames(static_cast<int>(frame));
        it.has_line() || it.has_function())
      frames.push_back(&it);
  }
  return frames;
}

bool IsFftKernel(const pb::Program& program, const pb::Action& action) {
  return action.kind() == pb::Action::KIND_KERNEL &&
         ((action.has_site() && program.sites(static_cast<int>(action.site())).in_linked_fft()) ||
          (action.has_name() && IsFftKernel(program.names(static_cast<int>(action.name())))));
}

double ProgramLoop::step_us() const { return std::accumulate(parts.begin(), parts.end(), 0.0); }

double ProgramLoop::gpu_us() const {
  return part_us(StepPart::kFft) + part_us(StepPart::kOtherKernels) + part_us(StepPart::kCopies);
}

const StepOperation& ProgramLoop::Costliest() const {
  return *std::ranges::max_element(operations, {}, [](const StepOperation& it) {
    return std::pair(!it.other_thread, it.time_us());
  });
}

std::vector<LineTime> ProgramLoop::Lines() const {
  std::vector<LineTime> lines;
  std::map<std::pair<std::string, int>, size_t> places;
  for (const StepOperation& operation : operations) {
    if (operation.frames.empty() || !operation.frames[0]->has_line()) continue;
    const auto [place, is_new] = places.try_emplace(LineKey(*operation.frames[0]), lines.size());
    LineTime& line =
        is_new ? lines.emplace_back(LineTime{operation.frames[0]}) : lines[place->second];
    line.gpu_us += operation.gpu_us;
    line.idle_us += operation.idle_us;
    line.waits_us += operation.waits_us;
  }
  std::ranges::stable_sort(lines, std::greater(), &LineTime::time_us);
  return lines;
}

void StepOperation::Absorb(const StepOperation& other) {
  const double all_us = gpu_us + other.gpu_us;
  // Of work that is this small a part, the bytes and the bound do not matter.
  const auto matters = [&](const StepOperation& it) {
    return it.gpu_us > kNegligibleWork * all_us;
  };
  if (!matters(*this) && matters(other)) {
    std::tie(dram, bytes, roof_share, bound) =
        std::tie(other.dram, other.bytes, other.roof_share, other.bound);
  } else if (matters(other)) {
    bytes = roof_share = std::nullopt;
    if (bound != other.bound) bound.reset();
    if (!other.dram) dram.reset();
    if (dram) {
      const double before_gbs = dram->gbs;
      bytes = dram->bytes += other.dram->bytes;
      dram->gbs = dram->bytes / all_us / 1e3;
      if (dram->roof_share && before_gbs > 0)
        roof_share = *dram->roof_share *= dram->gbs / before_gbs;
    }
  }
  count += other.count;
  gpu_us = all_us;
  idle_us += other.idle_us;
}

std::vector<StepOperation> ProgramLoop::Condensed(size_t most) const {
  StepOperation between{.name = "host work between calls"};
  StepOperation others{.name = "work of other threads", .part = StepPart::kOtherKernels};
  std::vector<StepOperation> rows;
  for (const StepOperation& it : operations) {
    const bool stands_alone = it.time_us() >= kStandsAlone * step_us();
    if (it.between_calls) {
      between.Absorb(it);
    } else if (it.other_thread && !stands_alone) {
      others.Absorb(it);
    } else if (it.count >= 0.5 || it.time_us() >= kNegligible * step_us()) {
      rows.push_back(it);
    }
  }
  for (StepOperation* sum : {&others, &between}) {
    sum->count = 0;
    if (sum->time_us() >= kNegligible * step_us()) rows.push_back(*sum);
  }
  if (rows.size() > most) rows = MergeKernels(rows, step_us());
  std::vector<const StepOperation*> kept = Pointers(rows);
  std::ranges::stable_sort(kept, std::greater(),
                           [](auto* it) { return std::max(it->time_us(), it->waits_us); });
  StepOperation rest;
  if (kept.size() > most) {
    rest.name = FormatCount(static_cast<int64_t>(kept.size() - most + 1), "smaller operation");
    rest.part = kept[most - 1]->part;
    for (; kept.size() >= most; kept.pop_back()) rest.Absorb(*kept.back());
  }
  std::ranges::sort(kept);
  std::vector<StepOperation> condensed;
  condensed.reserve(most);
  for (const StepOperation* row : kept) condensed.push_back(*row);
  if (!rest.name.empty()) condensed.push_back(rest);
  return condensed;
}

}  // namespace fftprof
