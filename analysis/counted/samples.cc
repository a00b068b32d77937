#include "analysis/counted/samples.h"

#include <algorithm>
#include <bit>

namespace fftprof {
namespace {

// Traffic above this share of the roof is stray where none of the program's work runs. So many
// samples with stray reads show that something else uses the GPU, or that records were lost.
constexpr double kStrayShare = 0.05;
constexpr int kStraySamples = 5;
// Stray writes are the driver clearing memory that was freed, which may go on beside the next work.
constexpr int64_t kAfterStrayWritesNs = 3'000'000;
// More work than this at one moment is not real, and would take too long to follow.
constexpr size_t kMostAtOnce = 256;

struct Piece {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint32_t kind = 0;
  // Work that belongs together has one owner. Host copies have none, as they hardly load DRAM.
  std::optional<int64_t> owner;
};

using Stretch = std::pair<int64_t, int64_t>;

class Joiner {
 public:
  explicit Joiner(const pb::Program& program) : program_(program) {}

  JoinedSamples Join() {
    for (int gpu = 0; gpu < program_.gpus_size(); ++gpu) {
      const pb::TracedGpu& traced = program_.gpus(gpu);
      if (traced.bursts().empty()) continue;
      pieces_.clear();
      known_.clear();
      std::map<uint32_t, uint32_t> devices;
      for (const pb::TracedGpu::User& user : traced.users())
        devices[user.process()] = user.device();
      uint32_t whole_process = 0;
      for (const pb::Window& window : program_.windows()) {
        if (!devices.contains(window.process())) continue;
        AddWindow(window, devices[window.process()], window.process() == whole_process);
        whole_process = window.skipped_action().empty() ? window.process() : 0;
      }
      std::ranges::sort(pieces_, {}, &Piece::start_ns);
      std::ranges::sort(known_);
      FindCrowding();
      next_ = 0;
      open_.clear();
      for (const pb::Burst& burst : traced.bursts()) AddBurst(burst, gpu);
    }
    return std::move(joined_);
  }

 private:
  const pb::Action& ActionAt(uint32_t index) const {
    return program_.actions(static_cast<int>(index));
  }

  // All work is known from the first to the last of that between two gaps or pauses.
  void AddWindow(const pb::Window& window, uint32_t device, bool continues) {
    if (!continues || known_.empty()) known_.emplace_back(INT64_MAX, INT64_MIN);
    std::vector<std::pair<int64_t, size_t>> calls;  // The start, and the place in known_.
    int64_t start_ns = 0;
    for (int i = 0; i < window.call_action_size(); ++i) {
      if (ActionAt(window.call_action(i)).kind() == pb::Action::KIND_PAUSE)
        known_.emplace_back(INT64_MAX, INT64_MIN);
      calls.emplace_back(start_ns += window.call_start_ns(i), known_.size() - 1);
    }
    for (int i = 0; i < window.work_call_size(); ++i) {
      if (window.work_device(i) != device || window.work_duration_ns(i) == 0) continue;
      const auto [called_ns, stretch] = calls[window.work_call(i)];
      const int64_t from_ns = called_ns + window.work_start_ns(i);
      const Piece& piece = AddPiece(window.work_action(i), from_ns, window.work_duration_ns(i));
      auto& [first_ns, last_ns] = known_[stretch];
      first_ns = std::min(first_ns, piece.start_ns);
      last_ns = std::max(last_ns, piece.end_ns);
    }
  }

  const Piece& AddPiece(uint32_t index, int64_t start_ns, int64_t duration_ns) {
    const auto [place, is_new] =
        places_.try_emplace(KindOfWork(index, duration_ns), joined_.kinds.size());
    if (is_new) joined_.kinds.push_back({place->first});
    joined_.kinds[place->second].time_ns += static_cast<double>(duration_ns);
    Piece& piece = pieces_.emplace_back(Piece{start_ns, start_ns + duration_ns, place->second});
    const pb::Action& action = ActionAt(index);
    if (action.kind() != pb::Action::KIND_COPY_TO_DEVICE &&
        action.kind() != pb::Action::KIND_COPY_TO_HOST)
      piece.owner = action.has_transform() ? -1 - int64_t{action.transform()} : index;
    return piece;
  }

  void FindCrowding() {
    std::vector<const Piece*> running;
    for (const Piece& piece : pieces_) {
      if (!piece.owner) continue;
      std::erase_if(running, [&](const Piece* it) { return it->end_ns <= piece.start_ns; });
      for (const Piece* other : running) {
        if (other->owner == piece.owner) continue;
        const auto both_ns =
            static_cast<double>(std::min(other->end_ns, piece.end_ns) - piece.start_ns);
        for (const Piece* it : {other, &piece}) joined_.kinds[it->kind].crowded_ns += both_ns;
      }
      if (running.size() < kMostAtOnce) running.push_back(&piece);
    }
  }

  bool IsKnown(const JoinedSample& sample) const {
    const auto after = std::ranges::upper_bound(known_, sample.start_ns, {}, &Stretch::first);
    return after != known_.begin() && sample.end_ns <= (after - 1)->second;
  }

  // Samples come in order of time.
  void AddWork(JoinedSample& sample) {
    std::erase_if(open_, [&](const Piece* it) { return it->end_ns <= sample.start_ns; });
    for (; next_ < pieces_.size() && pieces_[next_].start_ns < sample.end_ns; ++next_) {
      if (pieces_[next_].end_ns > sample.start_ns) open_.push_back(&pieces_[next_]);
    }
    std::map<uint32_t, double> times_ns;
    for (const Piece* it : open_) {
      const int64_t time_ns =
          std::min(it->end_ns, sample.end_ns) - std::max(it->start_ns, sample.start_ns);
      if (time_ns > 0) times_ns[it->kind] += static_cast<double>(time_ns);
    }
    sample.work_ns.assign(times_ns.begin(), times_ns.end());
    std::erase_if(open_, [&](const Piece* it) { return it->end_ns <= sample.end_ns; });
    open_.resize(std::min(open_.size(), kMostAtOnce));
  }

  void AddBurst(const pb::Burst& burst, int gpu) {
    std::vector<JoinedSample> samples;
    int64_t end_ns = burst.start_ns();
    for (int i = 0; i < burst.duration_ns_size(); ++i) {
      JoinedSample sample{end_ns, end_ns + burst.duration_ns(i), static_cast<uint32_t>(gpu)};
      end_ns = sample.end_ns;
      if (!IsKnown(sample)) continue;
      const auto busy_ns = [&](const auto& percents) {
        return percents.empty() ? 0 : percents[i] / 100.0 * burst.duration_ns(i);
      };
      sample.amounts = {static_cast<double>(burst.dram_read_bytes(i)),
                        static_cast<double>(burst.dram_write_bytes(i)),
                        busy_ns(burst.issue_percent()),
                        busy_ns(burst.l1_percent()),
                        busy_ns(burst.fp64_percent()),
                        busy_ns(burst.tensor_percent())};
      AddWork(sample);
      samples.push_back(std::move(sample));
    }
    const auto is_stray = [&](const JoinedSample& it, CountedQuantity bytes) {
      return it.work_ns.empty() &&
             it.amounts[bytes] > kStrayShare * MostDramGbs(program_.gpus(gpu)) *
                                     static_cast<double>(it.end_ns - it.start_ns);
    };
    const bool has_rival = burst.shared() || std::ranges::count_if(samples, [&](auto& it) {
                                               return is_stray(it, kReadBytes);
                                             }) >= kStraySamples;
    int64_t clean_from_ns = has_rival ? INT64_MAX : INT64_MIN;
    bool was_stray = false;
    for (JoinedSample& sample : samples) {
      // A single one may be L2 writing back what the last kernel left.
      const bool writes = is_stray(sample, kWriteBytes);
      if (std::exchange(was_stray, writes) && writes)
        clean_from_ns = std::max(clean_from_ns, sample.end_ns + kAfterStrayWritesNs);
      const bool is_clean = sample.start_ns >= clean_from_ns;
      for (const auto& [kind, time_ns] : sample.work_ns)
        (is_clean ? joined_.kinds[kind].sampled_ns : joined_.kinds[kind].shared_ns) += time_ns;
      if (is_clean) joined_.samples.push_back(std::move(sample));
    }
  }

  const pb::Program& program_;
  JoinedSamples joined_;
  std::map<WorkKind, uint32_t> places_;
  // These are of one GPU.
  std::vector<Piece> pieces_;
  std::vector<Stretch> known_;
  std::vector<const Piece*> open_;
  size_t next_ = 0;
};

}  // namespace

// One line may launch a kernel on small arrays, which stay in L2, and on large ones.
WorkKind KindOfWork(uint32_t action, int64_t duration_ns) {
  return {action, static_cast<int>(std::bit_width(static_cast<uint64_t>(duration_ns))) / 2};
}

JoinedSamples JoinSamples(const pb::Program& program) { return Joiner(program).Join(); }

double MostDramGbs(const pb::TracedGpu& gpu) {
  return gpu.has_roofs() ? gpu.roofs().dram_gbs() : gpu.gpu().datasheet_dram_gbs();
}

}  // namespace fftprof
