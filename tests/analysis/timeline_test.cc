#include "analysis/loops/timeline.h"

#include <cstdint>

#include <gtest/gtest.h>

#include "analysis/counted/work_rates.h"

namespace fftprof {
namespace {

TEST(Timeline, ThreadsThatTransformAtOnceCountOnceEvenLongAfterAnotherCall) {
  pb::Program program;
  program.add_actions()->set_kind(pb::Action::KIND_PLAN);
  pb::Action& transform = *program.add_actions();
  transform.set_kind(pb::Action::KIND_TRANSFORM);
  transform.set_transform(0);
  program.add_transforms()->mutable_cpu();

  pb::Window window;
  const auto add_call = [&](uint32_t action, uint32_t thread, int64_t after_ms, int64_t length_ms) {
    window.add_call_action(action);
    window.add_call_thread(thread);
    window.add_call_start_ns(after_ms * 1'000'000);
    window.add_call_duration_ns(length_ms * 1'000'000);
    window.add_call_tracer_ns(0);
    window.add_call_input(0);
    window.add_call_output(0);
  };
  add_call(0, 1, 0, 1);
  add_call(1, 1, 100, 10);
  add_call(1, 2, 1, 20);
  add_call(0, 1, 30, 1);

  const WorkRates rates(program);
  const ProcessTimeline timeline = DecodeWindows(program, {&window}, rates);
  ASSERT_EQ(timeline.calls.size(), 4U);
  EXPECT_TRUE(timeline.calls[1].is_shadowed);
  EXPECT_FALSE(timeline.calls[2].is_shadowed);
}

}  // namespace
}  // namespace fftprof
