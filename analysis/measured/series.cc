#include "analysis/measured/series.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "core/base/text.h"
#include "core/capture/conditions.h"
#include "core/capture/sweep_plan.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

void Keep(Series series, std::vector<Series>& kept) {
  if (series.points.size() > 1) kept.push_back(std::move(series));
}

Family MakeFamily(std::string name, Results members, const std::set<int64_t>& totals) {
  const auto key = [](const ProblemResult* result) {
    return std::tuple<int64_t, const Shape&, int64_t>(Points(result->problem),
                                                      result->problem.shape, result->problem.batch);
  };
  // Of repeats, an undisturbed one is kept, then the newest.
  const auto rank = [&](const ProblemResult* result) {
    return std::tuple(key(result), IsDisturbed(*result->conditions),
                      ~result->capture->run.started_unix_s());
  };
  std::stable_sort(members.begin(), members.end(),
                   [&](auto* a, auto* b) { return rank(a) < rank(b); });
  members.erase(std::unique(members.begin(), members.end(),
                            [&](auto* a, auto* b) { return key(a) == key(b); }),
                members.end());
  Family family{std::move(name), std::move(members)};

  std::map<int64_t, Results> batches;
  std::map<std::pair<int64_t, Shape>, Results> sizes;
  for (const ProblemResult* result : family.members) {
    batches[result->problem.batch].push_back(result);
    sizes[{Points(result->problem), result->problem.shape}].push_back(result);
  }
  const auto at_total = [](const ProblemResult* result, int64_t total) {
    return Points(result->problem) <= total &&
           result->problem.batch == BatchForTotal(result->problem.shape, total);
  };
  for (const auto& [batch, points] : batches) {
    // Sizes that share a batch only because of the constant total make no series of their own.
    const auto by_chance = [&](const ProblemResult* result) {
      return std::any_of(totals.begin(), totals.end(),
                         [&](int64_t total) { return at_total(result, total); });
    };
    if (std::all_of(points.begin(), points.end(), by_chance)) continue;
    Keep({absl::StrCat("batch ", batch), Axis::kSize, points}, family.by_size);
  }
  for (const int64_t total : totals) {
    Keep({absl::StrCat(total, " points in all"), Axis::kSize,
          Filter(family.members,
                 [&](const ProblemResult& result) { return at_total(&result, total); })},
         family.by_size);
  }
  for (const auto& [size, points] : sizes) {
    Keep({absl::StrCat("size ", SpellShape(size.second)), Axis::kBatch, points}, family.by_batch);
  }
  return family;
}

// What makes two devices of one name unlike: copies, launches and FFTW all depend on the host.
std::string Surroundings(const ProblemResult& result) {
  const pb::Cpu& cpu = result.capture->cpu ? *result.capture->cpu : pb::Cpu::default_instance();
  const std::string cpus = FormatCount(cpu.usable_cpus(), "CPU");
  return result.on_gpu()
             ? absl::StrCat(DescribeVariety(*result.gpu), " and ", cpus, " of ", cpu.name())
             : absl::StrCat(result.library->title, " on ", cpus);
}

size_t LongestOf(const std::vector<Series>& all) {
  size_t longest = 0;
  for (const Series& series : all) longest = std::max(longest, series.points.size());
  return longest;
}

}  // namespace

Results PowersOfTwo(const Results& results) {
  return Filter(results,
                [](const ProblemResult& result) { return IsPowerOfTwo(Points(result.problem)); });
}

std::string Series::Position(const ProblemResult& result) const {
  return axis == Axis::kSize ? SpellShape(result.problem.shape)
                             : absl::StrCat("batch ", result.problem.batch);
}

std::string Series::Place(const ProblemResult& result) const {
  return absl::StrCat(axis == Axis::kSize ? "size " : "", Position(result));
}

const ProblemResult* Series::GapBefore(const ProblemResult& result) const {
  const auto at = std::find(points.begin(), points.end(), &result);
  return at != points.begin() && 2 * Coordinate(**std::prev(at)) < Coordinate(result)
             ? *std::prev(at)
             : nullptr;
}

std::string Series::Onset(const ProblemResult& result) const {
  const ProblemResult* before = GapBefore(result);
  if (before == nullptr) return "at " + Place(result);
  return absl::StrCat("between ", Place(*before), " and ",
                      axis == Axis::kSize ? Position(result) : absl::StrCat(result.problem.batch));
}

double Series::Coordinate(const ProblemResult& result) const {
  return static_cast<double>(axis == Axis::kSize ? Points(result.problem) : result.problem.batch);
}

const std::vector<Series>& Family::main_series() const {
  return LongestOf(by_size) >= LongestOf(by_batch) ? by_size : by_batch;
}

std::vector<const Series*> Family::KeySeries() const {
  const std::vector<Series>& all = main_series();
  // A stub of a series says little beside a long one.
  const size_t longest = LongestOf(all);
  std::vector<const Series*> key;
  for (const Series& series : all) {
    if (2 * series.points.size() < longest) continue;
    if (key.size() == 2) key.pop_back();
    key.push_back(&series);
  }
  return key;
}

std::string SizeAndBatch(const Observation& result) {
  return absl::StrCat(SpellShape(result.problem.shape), "-b", result.problem.batch);
}

std::string NameOf(const std::vector<Family>& families, const Family& family,
                   const Series& series) {
  return families.size() == 1 ? series.label : absl::StrCat(family.name, ", ", series.label);
}

std::vector<Family> MakeFamilies(const Results& results) {
  std::map<std::string, Results> members;
  std::set<int64_t> totals;
  for (const ProblemResult* result : results) {
    members[FamilyName(result->problem)].push_back(result);
    if (const int64_t total = result->capture->run.sweep().total_elements(); total > 0)
      totals.insert(total);
  }
  std::vector<Family> families;
  families.reserve(members.size());
  for (auto& [name, group] : members)
    families.push_back(MakeFamily(name, std::move(group), totals));
  std::stable_sort(families.begin(), families.end(), [](const Family& a, const Family& b) {
    return a.members.size() > b.members.size();
  });
  return families;
}

std::string ShortDeviceName(absl::string_view name) {
  for (const char* maker : {"NVIDIA ", "GeForce ", "Tesla "}) absl::ConsumePrefix(&name, maker);
  return std::string(name);
}

std::string DescribeVariety(const pb::Gpu& gpu) {
  // Whole gigabytes, since drivers reserve a little more or less.
  return absl::StrCat(FormatCount(gpu.multiprocessors(), "multiprocessor"), ", ",
                      gpu.memory_bytes() / 1'000'000'000, " GB",
                      gpu.has_cufft_version() ? ", cuFFT " : "", gpu.cufft_version());
}

std::vector<DeviceResults> GroupResults(const Results& results) {
  std::vector<DeviceResults> devices;
  std::map<std::pair<std::string, std::string>, size_t> indices;
  std::map<std::string, int> namesakes;
  for (const ProblemResult* result : results) {
    if (result->is_baseline()) continue;
    const std::string name = result->device() + When(IsRival(*result->library),
                                                     absl::StrCat(", ", result->library->title));
    const auto [entry, added] =
        indices.emplace(std::pair(name, Surroundings(*result)), devices.size());
    if (added) {
      devices.push_back({name});
      ++namesakes[name];
    }
    devices[entry->second].results.push_back(result);
  }
  for (DeviceResults& device : devices) {
    if (namesakes[device.name] > 1) device.name += " with " + Surroundings(*device.results.front());
    // Shards take their problems from all over the sweep.
    if (device.results.front()->capture->run.sweep().shards() > 1) {
      std::ranges::stable_sort(device.results, {}, [](const ProblemResult* it) {
        return std::tuple(FamilyName(it->problem), Points(it->problem), it->problem.batch);
      });
    }
    device.families = MakeFamilies(device.results);
    device.raced = MakeFamilies(
        Filter(device.results, [](const ProblemResult& result) { return result.cpu.has_value(); }));
    device.looped = MakeFamilies(Filter(device.results, [](const ProblemResult& result) {
      return result.BatchingGain().has_value();
    }));
  }
  return devices;
}

std::string RacedLibraries(const Results& results) {
  std::set<std::string> titles;
  for (const ProblemResult* result : results) {
    if (result->cpu) titles.insert(result->cpu->library().title);
  }
  return titles.size() == 1 ? *titles.begin()
                            : "the faster of " + ListInWords({titles.begin(), titles.end()});
}

std::string FamilyName(const Problem& problem) {
  return absl::StrCat(Spell(problem.type), " ", Spell(problem.precision), " ", problem.shape.size(),
                      "-D", problem.convolves ? " convolution" : "",
                      problem.inverse ? " inverse" : "", problem.in_place ? " in place" : "",
                      IsPacked(problem) ? ""
                                        : absl::StrCat(" stride ", problem.input.stride, "/",
                                                       problem.output.stride));
}

}  // namespace fftprof
