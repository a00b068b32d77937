#include "core/capture/later_release.h"

#include <cstdint>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "core/capture/names.h"

namespace fftprof {
namespace {

// An unknown value is kept among a message's unknown fields, under its own field's number.
class UnknownValueFinder {
 public:
  std::optional<std::string> Find(const pb::Record& record) {
    const pb::Settings& settings = record.run().settings();
    Look(settings, pb::Settings::kBackendFieldNumber, "backend");
    Look(settings, pb::Settings::kScenariosFieldNumber, "scenario");
    Look(settings, pb::Settings::kCountersFieldNumber, "counter setting");
    Look(record.failure(), pb::Failure::kBackendFieldNumber, "backend");
    LookIn(record.roofs());
    LookIn(record.measurement());
    LookIn(record.subject().baseline());
    LookIn(record.experiment());
    LookIn(record.program());
    return found_;
  }

 private:
  template <typename Message>
  void Look(const Message& message, int field, const char* what) {
    using Wire = google::protobuf::internal::WireFormatLite;
    const std::string& bytes = message.unknown_fields();
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                 static_cast<int>(bytes.size()));
    for (uint32_t tag = 0, value = 0; !found_ && (tag = input.ReadTag()) != 0;) {
      if (tag == Wire::MakeTag(field, Wire::WIRETYPE_VARINT) && input.ReadVarint32(&value))
        found_ = absl::StrCat("a ", what, " (number ", value, ")");
      if (!Wire::SkipField(&input, tag)) return;
    }
  }

  void LookIn(const pb::Trace& trace) {
    for (const pb::TracedCall& call : trace.calls()) {
      for (const pb::Operation& operation : call.operations())
        Look(operation, pb::Operation::kKindFieldNumber, "kind of operation");
    }
  }

  void LookIn(const pb::Roofs& roofs) {
    Look(roofs, pb::Roofs::kBackendFieldNumber, "backend");
    LookIn(roofs.empty_kernel());
  }

  void LookIn(const pb::FftwPlan& plan) {
    Look(plan, pb::FftwPlan::kEffortFieldNumber, "planning effort");
  }

  void LookIn(const pb::Measurement& measurement) {
    Look(measurement, pb::Measurement::kBackendFieldNumber, "backend");
    Look(measurement.first_call(), pb::FirstCall::kPlanCacheFieldNumber, "cache state");
    LookIn(measurement.fftw_plan());
    LookIn(measurement.empty_kernel());
    for (const pb::Timing& timing : measurement.timings()) {
      Look(timing, pb::Timing::kScenarioFieldNumber, "scenario");
      LookIn(timing.trace());
    }
  }

  void LookIn(const pb::Variant& variant) {
    Look(variant, pb::Variant::kBackendFieldNumber, "backend");
    Look(variant, pb::Variant::kSourceFieldNumber, "kind of memory");
    Look(variant, pb::Variant::kDestinationFieldNumber, "kind of memory");
    Look(variant, pb::Variant::kEffortFieldNumber, "planning effort");
    for (const pb::Replica::Piece& piece : variant.replica().pieces()) {
      Look(piece, pb::Replica::Piece::kKindFieldNumber, "kind of work in a replica");
      Look(piece, pb::Replica::Piece::kBackendFieldNumber, "backend");
    }
  }

  void LookIn(const pb::Experiment& experiment) {
    for (const pb::Change& change : experiment.changes()) {
      Look(change, pb::Change::kKindFieldNumber, "kind of change");
      Look(change, pb::Change::kGroundsFieldNumber, "ground for a change");
    }
    Look(experiment, pb::Experiment::kOmissionFieldNumber, "reason to omit an experiment");
    LookIn(experiment.candidate());
    LookIn(experiment.baseline_footprint().fftw_plan());
    LookIn(experiment.candidate_footprint().fftw_plan());
  }

  void LookIn(const pb::Program& program) {
    Look(program, pb::Program::kRecordingFieldNumber, "state of a recording");
    for (const pb::TracedGpu& gpu : program.gpus()) LookIn(gpu.roofs());
    for (const pb::Transform& transform : program.transforms()) {
      Look(transform.cpu(), pb::CpuPlanning::kBackendFieldNumber, "backend");
      LookIn(transform.cpu().plan());
    }
    for (const pb::Slice& slice : program.slices())
      Look(slice, pb::Slice::kKindFieldNumber, "kind of slice");
    for (const pb::Action& action : program.actions())
      Look(action, pb::Action::kKindFieldNumber, "kind of call");
    for (const pb::Blindness& blindness : program.blindness())
      Look(blindness, pb::Blindness::kCauseFieldNumber, "cause of a gap in the trace");
  }

  std::optional<std::string> found_;
};

std::vector<int> PartsOfVersion(absl::string_view version) {
  std::vector<int> parts;
  for (const absl::string_view text : absl::StrSplit(version, '.')) {
    if (int part = 0; absl::SimpleAtoi(text, &part)) parts.push_back(part);
  }
  return parts;
}

}  // namespace

std::optional<std::string> FindUnknownValue(const pb::Record& record) {
  return UnknownValueFinder().Find(record);
}

bool IsFromLaterRelease(const pb::Run& run) {
  return PartsOfVersion(run.fftprof_version()) > PartsOfVersion(Version());
}

}  // namespace fftprof
