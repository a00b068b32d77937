#include "advisor/replica.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "analysis/model/thresholds.h"
#include "core/base/status.h"
#include "core/capture/variant.h"
#include "core/problem/problem_edits.h"
#include "core/problem/problem_spec.h"
#include "core/problem/spelling.h"
#include "core/statistics/statistics.h"

namespace fftprof {
namespace {

using Piece = pb::Replica::Piece;

// A run lasts this long, so that its start and its end do not matter. Copies take longer to fill
// their pipeline.
constexpr double kRunUs = 3000;
constexpr double kRunWithCopiesUs = 30'000;
constexpr double kMostRepeats = 1000;

void Scale(double factor, Piece& piece) {
  piece.set_gpu_us(piece.gpu_us() * factor);
  piece.set_bytes(std::llround(static_cast<double>(piece.bytes()) * factor));
}

void DropWork(Move& move) {
  move.piece.set_kind(Piece::KIND_HOST);
  move.piece.clear_bytes();
  move.piece.clear_gpu_us();
  move.piece.clear_backend();
  move.problem.reset();
}

// One transform over the axes of both. A real axis comes last.
absl::StatusOr<Problem> OverBothAxes(const Problem& first, const Problem& second) {
  const bool ends_real = second.type == TransformType::kC2R;
  const Problem& inner = ends_real ? second : first;
  const Problem& outer = ends_real ? first : second;
  if (inner.batch % Points(outer) != 0) return BadInput("the transforms do not cover one array");
  ProblemSpec spec = SpecOf(inner);
  spec.input = spec.output = {};
  spec.in_place = false;
  spec.shape.insert(spec.shape.begin(), outer.shape.begin(), outer.shape.end());
  spec.batch /= Points(outer);
  return MakeProblem(spec);
}

// The moves, while changes are made to them.
class Draft {
 public:
  explicit Draft(const TracedStep& step)
      : step_(step),
        moves_(step.moves),
        variant_(step.subject.baseline()),
        added_us_(moves_.size()) {}

  absl::Status Apply(const Cure& cure) {
    const pb::Change& change = cure.idea.change;
    const Remedy& remedy = RemedyOf(change.kind());
    abouts_.push_back(cure.about);
    if (change.kind() == pb::Change::KIND_OVERLAP) variant_.set_overlapped(true);
    if (change.kind() == pb::Change::KIND_GRAPH || change.kind() == pb::Change::KIND_VKFFT)
      remedy.rearrange(change, variant_);
    if (change.kind() == pb::Change::KIND_SIZE) RETURN_IF_ERROR(Pad(cure));
    for (size_t i = 0; i < moves_.size(); ++i) {
      Move& move = moves_[i];
      const Alteration& altered = cure.fix[i];
      Alter(altered, move);
      if (altered.joins) RETURN_IF_ERROR(Join(change.kind(), i));
      if (change.kind() == pb::Change::KIND_PINNED && altered != Alteration())
        move.piece.clear_pageable();
      if (move.problem && cure.reshapes[i]) RETURN_IF_ERROR(Reshape(change, altered, i));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<pb::Variant> Finish() {
    pb::Replica& replica = *variant_.mutable_replica() = {};
    for (size_t about : abouts_) {
      while (joined_to_.contains(about)) about = joined_to_[about];
      replica.add_changed(Spell(moves_[about].problem.value_or(*step_.moves[about].problem)));
    }
    if (!abouts_.empty()) variant_.set_problem(replica.changed(0));
    double host_us = 0;
    double gpu_us = 0;
    for (size_t i = 0; i < moves_.size(); ++i) {
      Piece& piece = *replica.add_pieces() = moves_[i].piece;
      if (variant_.graph() && !moves_[i].follows_own_work) piece.clear_gap_us();
      if (variant_.graph()) piece.clear_call_us();
      host_us += piece.gap_us() + piece.call_us();
      gpu_us += piece.gpu_us();
      if (!moves_[i].problem) continue;
      RETURN_IF_ERROR(CheckLibrary(piece.backend(), *moves_[i].problem));
      piece.set_problem(Spell(*moves_[i].problem));
      if (added_us_[i] <= 0) continue;
      Piece& pass = *replica.add_pieces();
      pass.set_kind(Piece::KIND_STAND_IN);
      pass.set_gpu_us(added_us_[i]);
    }
    if (variant_.graph()) {
      Piece& first = *replica.mutable_pieces(0);
      first.set_gap_us(first.gap_us() + step_.steps * ReplayMicroseconds());
    }
    const double run_us = std::ranges::any_of(replica.pieces(), IsCopy) ? kRunWithCopiesUs : kRunUs;
    replica.set_repeats(static_cast<int>(
        std::min(kMostRepeats, std::ceil(run_us / std::max({1.0, host_us, gpu_us})))));
    replica.set_steps(step_.steps);
    RETURN_IF_ERROR(ScheduleOf(variant_).status());
    return variant_;
  }

 private:
  // The program replays its graph in each step, which costs the host as much as one of its calls.
  double ReplayMicroseconds() const {
    std::vector<double> calls_us;
    for (const Move& it : step_.moves)
      calls_us.push_back(it.piece.call_us() + (it.follows_own_work ? 0 : it.piece.gap_us()));
    return Median(calls_us);
  }

  // Transforms and copies take the time that they then take. Only the rest follows the estimate.
  static void Alter(const Alteration& altered, Move& move) {
    Piece& piece = move.piece;
    piece.set_gap_us(piece.gap_us() * altered.gap);
    piece.set_call_us(piece.call_us() * altered.call);
    if (piece.has_wake_us()) piece.set_wake_us(piece.wake_us() * altered.call);
    if (!altered.waits) piece.clear_wake_us();
    if (altered.gpu == 0) DropWork(move);
    if (piece.kind() == Piece::KIND_STAND_IN) Scale(altered.gpu, piece);
  }

  absl::Status Reshape(const pb::Change& change, const Alteration& altered, size_t index) {
    Move& move = moves_[index];
    const pb::Change::Kind kind = change.kind();
    if (kind == pb::Change::KIND_VKFFT) move.piece.set_backend(pb::BACKEND_VKFFT);
    if (kind == pb::Change::KIND_REAL && move.problem->type == TransformType::kC2C) {
      // The estimate includes a pass that the real transform needs beside it.
      added_us_[index] = (altered.gpu - threshold::kRealTransformTime) * move.piece.gpu_us();
      ASSIGN_OR_RETURN(move.problem, WithPlacement(*move.problem, false));
      if (altered.from_real) move.problem->inverse = false;
    } else if (kind == pb::Change::KIND_PRECISION) {
      added_us_[index] /= 2;
    } else if (kind != pb::Change::KIND_CONTIGUOUS) {
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(move.problem, RemedyOf(change.kind()).reshape(change, *move.problem));
    return absl::OkStatus();
  }

  // Other sizes are rounded up in the same way, and the kernels around them grow with them.
  absl::Status Pad(const Cure& cure) {
    const pb::Change& change = cure.idea.change;
    const Shape from = ParseProblem(change.problem())->shape;
    const Shape to(change.shape().begin(), change.shape().end());
    std::map<size_t, double> growth;
    for (size_t i = 0; i < moves_.size(); ++i) {
      std::optional<Problem>& problem = moves_[i].problem;
      if (!problem || !cure.reshapes[i]) continue;
      Shape shape = problem->shape;
      for (int64_t& length : shape) {
        length = std::ranges::all_of(to, IsPowerOfTwo)
                     ? static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)))
                     : NextSmooth(length);
      }
      const auto points = static_cast<double>(Points(*problem));
      ASSIGN_OR_RETURN(problem, WithShape(*problem, problem->shape == from ? to : shape));
      growth[i] = static_cast<double>(Points(*problem)) / points;
    }
    for (Move& move : moves_) {
      if (move.piece.kind() == Piece::KIND_STAND_IN && growth.contains(move.transform))
        Scale(growth[move.transform], move.piece);
    }
    return absl::OkStatus();
  }

  // Further axes join the transform before them, and further items the last call from their place.
  absl::Status Join(pb::Change::Kind kind, size_t index) {
    Move& move = moves_[index];
    const bool is_batch = kind == pb::Change::KIND_ONE_BATCH;
    for (size_t i = index; i-- > 0 && move.piece.kind() != Piece::KIND_HOST;) {
      Move& earlier = moves_[i];
      if (earlier.piece.kind() != move.piece.kind() || (is_batch && earlier.place != move.place))
        continue;
      if (move.problem && earlier.problem) {
        ASSIGN_OR_RETURN(
            earlier.problem,
            is_batch ? WithBatch(*earlier.problem, earlier.problem->batch + move.problem->batch)
                     : OverBothAxes(*earlier.problem, *move.problem));
      }
      earlier.piece.set_gpu_us(earlier.piece.gpu_us() + move.piece.gpu_us());
      earlier.piece.set_bytes(earlier.piece.bytes() + move.piece.bytes());
      joined_to_[index] = i;
      DropWork(move);
    }
    return absl::OkStatus();
  }

  const TracedStep& step_;
  std::vector<Move> moves_;
  pb::Variant variant_;
  std::vector<double> added_us_;  // After each transform.
  std::map<size_t, size_t> joined_to_;
  std::vector<size_t> abouts_;  // For each change.
};

}  // namespace

absl::StatusOr<pb::Variant> Apply(Changes changes, const TracedStep& step) {
  SortChanges(changes);
  Draft draft(step);
  for (const pb::Change& change : changes) {
    const Cure& cure =
        *std::ranges::find(step.cures, change.SerializeAsString(),
                           [](const Cure& it) { return it.idea.change.SerializeAsString(); });
    RETURN_IF_ERROR(draft.Apply(cure));
  }
  return draft.Finish();
}

}  // namespace fftprof
