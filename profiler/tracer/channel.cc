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

// Growing a file past the limit, even one in memory, would raise SIGXFSZ.
bool MayMakeRing() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof(Ring);
}

// Leaves no descriptor open, for the program to close or to trip over.
Ring* Connect() {
  const wire::SocketAddress address(socket_name.data());
  const int memory = memfd_create("fftprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  void* ring = MAP_FAILED;
  if (connect(link, address.get(), address.length()) == 0 && MayMakeRing() &&
      ftruncate(memory, sizeof(Ring)) == 0 && fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0) {
    ring = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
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

  void Write(wire::Kind kind, std::span<const std::byte> event, std::string_view text) {
    if (!std::exchange(tried, true) && IsTraced()) ring = Connect();
    if (ring == nullptr) return;
    text = text.substr(0, wire::kLongestText);
    const wire::Header header{kind, static_cast<uint16_t>(event.size() + text.size())};
    const uint64_t start = ring->written.load(std::memory_order_relaxed);
    const uint64_t end = start + sizeof header + header.bytes;
    if (!HasRoom(end)) {
      ++ring->dropped_events;
      return;
    }
    ring->CopyIn(start, &header, sizeof header);
    ring->CopyIn(start + sizeof header, event.data(), event.size());
    if (!text.empty()) ring->CopyIn(end - text.size(), text.data(), text.size());
    ring->written.store(end, std::memory_order_release);
  }

  std::mutex mutex;
  Ring* ring = nullptr;
  bool tried = false;
  bool stalled = false;
  uint64_t read = 0;  // As last seen, to keep off the collector's cache line.
  std::forward_list<std::string> names;
  std::unordered_map<std::string_view, uint32_t> ids;
};

}  // namespace

bool IsTraced() { return socket_name[0] != 0; }

uint32_t Generation() { return generation.load(std::memory_order_relaxed); }

uint32_t ThreadId() {
  thread_local uint32_t id = 0;
  thread_local uint32_t id_generation = 0;
  if (std::exchange(id_generation, Generation()) != Generation()) id = syscall(SYS_gettid);
  return id;
}

void SendBytes(wire::Kind kind, std::span<const std::byte> event, std::string_view text) {
  Quietly([&] {
    auto& channel = Shared<Channel>();
    const std::lock_guard lock(channel.mutex);
    channel.Write(kind, event, text);
  });
}

uint32_t NameId(const char* name) {
  if (name == nullptr) return 0;
  const std::string_view text(name, strnlen(name, wire::kLongestText));
  auto& channel = Shared<Channel>();
  const std::lock_guard lock(channel.mutex);
  if (const auto known = channel.ids.find(text); known != channel.ids.end()) return known->second;
  const wire::Name event{static_cast<uint32_t>(channel.ids.size() + 1)};
  channel.ids[channel.names.emplace_front(text)] = event.id;
  channel.Write(wire::Name::kKind, std::as_bytes(std::span(&event, 1)), text);
  return event.id;
}

}  // namespace fftprof::tracer
