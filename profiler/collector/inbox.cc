#include "profiler/collector/inbox.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "core/base/status.h"
#include "profiler/tracer/rendezvous.h"

namespace fftprof::collector {
namespace {

constexpr size_t kReadBytes = size_t{512} << 10;
constexpr int64_t kCheckEveryNs = 500'000'000;

// One that nobody has waited for yet has ended too.
bool HasEnded(pid_t pid) {
  if (kill(pid, 0) != 0 && errno == ESRCH) return true;
  const std::string status = ReadSmallFile(absl::StrCat("/proc/", pid, "/status")).value_or("");
  return status.find("State:\tZ") != std::string::npos &&
         status.find("Threads:\t1\n") != std::string::npos;
}

}  // namespace

void Inbox::Unmap::operator()(wire::Ring* ring) const { munmap(ring, sizeof *ring); }

Inbox::Sender::Sender(Totals& totals, pid_t process, wire::Ring* mapped)
    : pid(process), ring(mapped), log(totals) {
  if (const std::string stem = Variable("FFTPROF_EVENT_LOG"); !stem.empty()) {
    const std::string path = absl::StrCat(stem, "-", totals.program.processes(), ".events");
    copy = FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
}

absl::StatusOr<std::unique_ptr<Inbox>> Inbox::Open(Totals& totals) {
  std::unique_ptr<Inbox> inbox(new Inbox(totals));
  inbox->socket_name_ = absl::StrCat("fftprof-", getpid(), "-", std::random_device()());
  inbox->socket_ = FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const wire::SocketAddress address(inbox->socket_name_);
  if (bind(inbox->socket_.get(), address.get(), address.length()) != 0 ||
      listen(inbox->socket_.get(), SOMAXCONN) != 0)
    return Failed("cannot open a local socket for the tracer: ", SystemError());
  return inbox;
}

void Inbox::Accept() {
  while (true) {
    FileDescriptor link(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!link.valid()) break;
    ucred peer{};
    socklen_t length = sizeof peer;
    if (getsockopt(link.get(), SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
        (peer.uid == geteuid() || geteuid() == 0))
      callers_.push_back({std::move(link), peer.pid});
  }
  std::erase_if(callers_, [&](const Caller& caller) {
    pollfd ready{.fd = caller.link.get(), .events = POLLIN};
    if (poll(&ready, 1, 0) != 1) return false;
    if (!TakeRing(caller)) FFTPROF_ADD(totals_.program, unreached_processes, 1);
    return true;
  });
}

bool Inbox::TakeRing(const Caller& caller) {
  const FileDescriptor memory(wire::DescriptorMessage().Receive(caller.link.get()));
  struct stat about {};
  // Reading a ring that has shrunk would kill the collector.
  const int seals = fcntl(memory.get(), F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(memory.get(), &about) != 0 ||
      about.st_size != sizeof(wire::Ring))
    return false;
  void* ring =
      mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (ring == MAP_FAILED) return false;
  senders_.emplace_back(totals_, caller.pid, static_cast<wire::Ring*>(ring));
  return true;
}

bool Inbox::ReadSome(Sender& sender) {
  wire::Ring& ring = *sender.ring;
  const int64_t dropped = std::max(sender.dropped_events, ring.dropped_events.load());
  FFTPROF_ADD(totals_.program, lost_events,
              dropped - std::exchange(sender.dropped_events, dropped));
  ring.counters = totals_.counters;
  const uint64_t read = ring.read.load(std::memory_order_relaxed);
  const uint64_t waiting = ring.written.load(std::memory_order_acquire) - read;
  if (waiting == 0 || waiting > wire::Ring::kBytes) return false;
  buffer_.resize(std::min<uint64_t>(waiting, kReadBytes));
  ring.CopyOut(read, buffer_.data(), buffer_.size());
  const size_t used = sender.log.Consume(buffer_);
  if (sender.copy.valid()) WriteAll(sender.copy.get(), {buffer_.data(), used}).IgnoreError();
  bytes_read_ += static_cast<int64_t>(used);
  ring.read.store(read + used, std::memory_order_release);
  return used > 0 && waiting > kReadBytes;
}

void Inbox::RetireEnded() {
  senders_.remove_if([&](Sender& sender) {
    if (!HasEnded(sender.pid)) return false;
    while (ReadSome(sender)) {
    }
    return true;
  });
}

bool Inbox::Read() {
  Accept();
  bool more = false;
  for (Sender& sender : senders_) more |= ReadSome(sender);
  if (wire::Now() - checked_ns_ > kCheckEveryNs) {
    checked_ns_ = wire::Now();
    RetireEnded();
  }
  return more;
}

bool Inbox::AwaitsRecords() const {
  return std::ranges::any_of(senders_, [](const Sender& it) { return it.log.awaits_records(); });
}

void Inbox::Abandon() {
  for (Sender& sender : senders_) sender.log.Interrupt();
  senders_.clear();
}

void Inbox::Close() {
  Accept();
  socket_ = FileDescriptor();
  RetireEnded();
  for (Sender& sender : senders_) {
    sender.ring->closed = true;
    for (size_t round = 0; round <= wire::Ring::kBytes / kReadBytes && ReadSome(sender);) ++round;
  }
  if (!senders_.empty()) totals_.program.set_outliving_processes(std::ssize(senders_));
  Abandon();
}

}  // namespace fftprof::collector
