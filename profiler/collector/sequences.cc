#include "profiler/collector/sequences.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "profiler/collector/limits.h"

namespace fftprof::collector {

uint32_t Sequences::IndexOf(Action action, Window& window) {
  const auto key = [&] {
    return std::tuple(int{action.kind}, action.name, action.row, action.stack, action.pageable);
  };
  if (actions_.size() >= limit::kActions && !action_index_.contains(key()))
    action = {.kind = action.kind, .row = action.row};
  const auto [entry, is_new] = action_index_.try_emplace(key(), actions_.size());
  if (!is_new) return entry->second;
  actions_.push_back(action);
  if (action.kind != pb::Action::KIND_CHECK && seen_.emplace(action.kind, action.stack).second)
    window.novelty = limit::kWindowsAfterNews;
  return entry->second;
}

Place Sequences::AddCall(uint32_t process, const Action& action, uint32_t thread,
                         int64_t start_ns) {
  while (size_ >= limit::kKeptEntries) DropLeastTelling();
  auto& [calls, windows] = processes_[process];
  ++calls;
  ++calls_;
  if (windows.empty() || windows.back().size() >= limit::kWindowEntries ||
      !windows.back().skipped.empty())
    windows.push_back({calls, windows.empty() ? 0 : std::max(0, windows.back().novelty - 1)});
  Window& window = windows.back();
  window.sampled |= sampled_;
  window.calls.push_back({.start_ns = start_ns,
                          .end_ns = start_ns,
                          .thread = thread,
                          .action = IndexOf(action, window)});
  ++size_;
  return {process, calls};
}

Sequences::Window* Sequences::WindowOf(Place place) {
  const auto process = processes_.find(place.process);
  if (process == processes_.end()) return nullptr;
  std::deque<Window>& windows = process->second.windows;
  const auto window = std::find_if(windows.rbegin(), windows.rend(),
                                   [&](const Window& it) { return it.first_call <= place.call; });
  return place.call - window->first_call < window->calls.size() ? &*window : nullptr;
}

Sequences::Call* Sequences::Find(Place place) {
  Window* window = WindowOf(place);
  return window == nullptr ? nullptr : &window->calls[place.call - window->first_call];
}

void Sequences::AddWork(Place place, Action action, const wire::Work& work) {
  Window* window = WindowOf(place);
  if (window == nullptr) return;
  const auto call = static_cast<uint32_t>(place.call - window->first_call);
  // The host may have queued many large graphs before the first of their records came.
  if (window->works.size() >= 4 * limit::kWindowEntries) return SkipFrom(call, *window);
  action.stack = actions_[window->calls[call].action].stack;
  window->works.push_back({work.start_ns, work.end_ns,
                           work.kind == wire::WorkKind::kKernel ? 0 : work.amount, call,
                           IndexOf(action, *window), work.device, work.stream});
  ++size_;
}

void Sequences::SkipFrom(size_t call, Window& window) {
  size_ -= window.size();
  for (size_t i = call; i < window.calls.size(); ++i) ++window.skipped[window.calls[i].action];
  window.calls.resize(call);
  std::erase_if(window.works, [&](const Work& work) { return work.call >= call; });
  window.calls.shrink_to_fit();
  window.works.shrink_to_fit();
  size_ += window.size();
}

// That is the one whose loss leaves the shortest gap, so that those which stay are spread evenly.
// The latest of a process and those with something new go later. Last of all, the largest of those
// that are alone in their process loses its second half.
void Sequences::DropLeastTelling() {
  constexpr int kAlone = 2;
  std::pair<int, int64_t> least{kAlone + 1, 0};
  std::deque<Window>* list = nullptr;
  size_t index = 0;
  for (auto& [number, process] : processes_) {
    std::deque<Window>& windows = process.windows;
    const bool alone =
        std::ranges::count_if(windows, [](auto& it) { return !it.calls.empty(); }) == 1;
    uint64_t kept_up_to = 1;
    for (size_t i = 0; i < windows.size(); ++i) {
      if (windows[i].calls.empty()) continue;
      const bool is_last = i + 1 == windows.size();
      std::pair<int, int64_t> loss(
          is_last || windows[i].novelty > 0 ? 1 : 0,
          (is_last ? process.calls + 1 : windows[i + 1].first_call) - kept_up_to);
      if (windows[i].sampled) loss.second *= limit::kWorthOfASampledWindow;
      if (alone) loss = {kAlone, -static_cast<int64_t>(windows[i].size())};
      kept_up_to = windows[i].first_call + windows[i].calls.size();
      if (loss <= least) std::tie(least, list, index) = std::tuple(loss, &windows, i);
    }
  }
  if (list == nullptr) return;
  Window& window = (*list)[index];
  SkipFrom(least.first == kAlone ? window.calls.size() / 2 : 0, window);
  if (index == 0 || !window.calls.empty()) return;
  for (const auto& [action, calls] : window.skipped) (*list)[index - 1].skipped[action] += calls;
  list->erase(list->begin() + static_cast<ptrdiff_t>(index));
}

std::vector<Span> Sequences::Spans() const {
  std::vector<Span> spans;
  for (const auto& [number, process] : processes_) {
    for (const Window& window : process.windows) {
      if (window.calls.empty()) continue;
      Span& span = spans.emplace_back(Span{window.calls[0].start_ns, window.calls.back().end_ns});
      for (const Work& work : window.works) span.end_ns = std::max(span.end_ns, work.end_ns);
    }
  }
  return spans;
}

void Sequences::Finish(int64_t origin_ns, pb::Program& program) const {
  for (const Action& action : actions_) {
    pb::Action& stored = *program.add_actions();
    stored.set_kind(action.kind);
    if (action.name != kNoName) stored.set_name(action.name);
    if (action.row != nullptr) stored.set_transform(action.row->index);
    if (action.stack != kNoStack) stored.set_site(action.stack);
    if (action.pageable) stored.set_pageable(true);
  }
  for (const auto& [number, process] : processes_) {
    for (const Window& window : process.windows) {
      pb::Window& stored = *program.add_windows();
      stored.set_process(number);
      int64_t last_ns = origin_ns;
      // Calls on the CPU are heard of as they end, so those of several threads come out of order.
      std::vector<uint32_t> order(window.calls.size());
      std::iota(order.begin(), order.end(), 0);
      if (program.has_cpu())
        std::ranges::stable_sort(order, {}, [&](uint32_t it) { return window.calls[it].start_ns; });
      std::vector<uint32_t> places(order.size());
      for (const uint32_t index : order) {
        const Call& call = window.calls[index];
        places[index] = stored.call_action_size();
        stored.add_call_action(call.action);
        stored.add_call_thread(call.thread);
        stored.add_call_start_ns(call.start_ns - std::exchange(last_ns, call.start_ns));
        stored.add_call_duration_ns(std::max<int64_t>(0, call.end_ns - call.start_ns));
        stored.add_call_tracer_ns(std::max<int64_t>(0, call.tracer_ns));
        stored.add_call_input(call.input);
        stored.add_call_output(call.output);
      }
      for (const Work& work : window.works) {
        stored.add_work_call(places[work.call]);
        stored.add_work_action(work.action);
        stored.add_work_device(work.device);
        stored.add_work_stream(work.stream);
        stored.add_work_start_ns(work.start_ns - window.calls[work.call].start_ns);
        stored.add_work_duration_ns(work.end_ns - work.start_ns);
        stored.add_work_bytes(work.bytes);
      }
      for (const auto& [action, calls] : std::map(window.skipped.begin(), window.skipped.end())) {
        stored.add_skipped_action(action);
        stored.add_skipped_calls(calls);
      }
    }
  }
}

}  // namespace fftprof::collector
