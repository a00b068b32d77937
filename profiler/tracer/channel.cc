#include "profiler/tracer/channel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <forward_list>
#include <string>
#include <unordered_map>

#include "profiler/tracer/guest.h"
#include "profiler/tracer/rendezvous.h"
#include "profiler/tracer/ring.h"

namespace fftprof::tracer {
namespace {

using wire::Ring;

std::array<char, 64> socket_name;
std::atomic<uint32_t> generation = 1;

// Read as the library loads, since a program may clear its environment.
__attribute__((constructor)) void ReadSocketName() {
  if (const char* name = std::getenv(wire::kSocketVariable))
    std::string_view(name).copy(socket_name.data(), socket_name.size() - 1);
}

// Leaves no descriptor open, for the program to close or to trip over.
Ring* Connect() {
  const wire::SocketAddress address(socket_name.data());
  const int memory = memfd_create("fftprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  void* ring = MAP_FAILED;
  if (connect(link, address.get(), address.length()) == 0 && MayMakeRing() &&
      ftruncate(memory, sizeof(Ring)) == 0 && fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0) {
    ring =
        mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory, 0);
  }
  if (ring != MAP_FAILED && !wire::DescriptorMessage().Send(link, memory)) {
    munmap(ring, sizeof(Ring));
    ring = MAP_FAILED;
  }
  close(link);
  close(memory);
  return ring == MAP_FAILED ? nullptr : static_cast<Ring*>(ring);
}

struct Channel {
  void Forked() {
    if (ring != nullptr) munmap(ring, sizeof(Ring));
    ring = nullptr;
    tried = stalled = false;
    read = 0;
    ids.clear();
    ++generation;
  }

  // Totals stay exact only if a full ring waits for the collector. One that has stopped reading is
  // waited for once.
  bool HasRoom(uint64_t end) {
    constexpr int64_t kPatienceNs = 1'000'000'000;
    if (end - read <= Ring::kBytes) return true;
    for (const int64_t start_ns = wire::Now();; usleep(200)) {
      read = ring->read.load(std::memory_order_acquire);
      if (end - read <= Ring::kBytes) {
        stalled = false;
        return true;
      }
      stalled |= ring->closed || wire::Now() - start_ns > kPatienceNs;
      if (stalled) return false;
    }
  }

  // Whole events, in parts.
  void Write(std::initializer_list<std::string_view> parts, int64_t events) {
    if (!std::exchange(tried, true) && IsTraced()) ring = Connect();
    if (ring == nullptr) return;
    uint64_t position = ring->written.load(std::memory_order_relaxed);
    uint64_t end = position;
    for (const std::string_view part : parts) end += part.size();
    if (!HasRoom(end)) {
      ring->dropped_events += events;
      return;
    }
    for (const std::string_view part : parts) {
      if (!part.empty())
        ring->CopyIn(std::exchange(position, position + part.size()), part.data(), part.size());
    }
    ring->written.store(end, std::memory_order_release);
    // Releasing the lock would otherwise wait for a line of the ring to come from memory.
    __builtin_prefetch(&ring->bytes[(end + 256) % Ring::kBytes], 1);
  }

  void Write(wire::Kind kind, std::string_view event, std::string_view text) {
    text = text.substr(0, wire::kLongestText);
    const wire::Header header{kind, static_cast<uint16_t>(event.size() + text.size())};
    Write({BytesOf(header), event, text}, 1);
  }

  BriefMutex mutex;
  Ring* ring = nullptr;
  bool tried = false;
  bool stalled = false;
  uint64_t read = 0;  // As last seen, to keep off the collector's cache line.
  std::forward_list<std::string> names;
  std::unordered_map<std::string_view, uint32_t> ids;
};

}  // namespace

bool IsTraced() { return socket_name[0] != 0; }

// Growing a file past the limit, even one in memory, would raise SIGXFSZ.
bool MayMakeRing() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof(Ring);
}

void SendTo(std::string_view socket) {
  WithShared<Channel>([&](Channel& channel) {
    socket_name = {};
    socket.copy(socket_name.data(), socket_name.size() - 1);
    channel.Forked();
  });
}

bool HasCollectorLeft() {
  bool left = false;
  WithShared<Channel>([&](Channel& it) { left = it.ring == nullptr || it.ring->closed; });
  return left;
}

void AwaitCounters(wire::CounterState state) {
  const int64_t patience_ns = state == wire::CounterState::kFree ? 5'000'000'000 : 1'000'000'000;
  for (const int64_t start_ns = wire::Now(); wire::Now() - start_ns < patience_ns; usleep(1000)) {
    bool waits = false;
    WithShared<Channel>([&](Channel& it) {
      waits = it.ring != nullptr && !it.ring->closed && it.ring->counters.load() < state;
    });
    if (!waits) return;
  }
}

uint32_t Generation() { return generation.load(std::memory_order_relaxed); }

uint32_t ThreadId() {
  thread_local uint32_t id = 0;
  thread_local uint32_t id_generation = 0;
  if (std::exchange(id_generation, Generation()) != Generation()) id = syscall(SYS_gettid);
  return id;
}

void SendBytes(wire::Kind kind, std::string_view event, std::string_view text) {
  WithShared<Channel>([&](Channel& channel) { channel.Write(kind, event, text); });
}

void Batch::Flush() {
  WithShared<Channel>([&](Channel& channel) { channel.Write({{bytes_.data(), used_}}, events_); });
  used_ = events_ = 0;
}

uint32_t NameId(const char* name) {
  if (name == nullptr) return 0;
  // An address may come to hold another name, so the text is compared too.
  struct Recent {
    const char* text;
    uint32_t id;
    uint32_t generation;
  };
  thread_local std::array<Recent, 61> recent;
  Recent& last = recent[reinterpret_cast<uintptr_t>(name) % recent.size()];
  if (last.generation == Generation() && std::strncmp(last.text, name, wire::kLongestText) == 0)
    return last.id;
  const std::string_view text(name, strnlen(name, wire::kLongestText));
  last = {};
  WithShared<Channel>([&](Channel& channel) {
    auto known = channel.ids.find(text);
    if (known == channel.ids.end()) {
      const wire::Name event{static_cast<uint32_t>(channel.ids.size() + 1)};
      known = channel.ids.emplace(channel.names.emplace_front(text), event.id).first;
      channel.Write(wire::Name::kKind, BytesOf(event), text);
    }
    last = {known->first.data(), known->second, Generation()};
  });
  return last.id;
}

}  // namespace fftprof::tracer
