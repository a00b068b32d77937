// How a process hands its ring to the collector: one descriptor, over a socket that needs no file.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace fftprof::wire {

class SocketAddress {
 public:
  explicit SocketAddress(std::string_view name)
      : length_(offsetof(sockaddr_un, sun_path) + 1 +
                name.copy(address_.sun_path + 1, sizeof address_.sun_path - 1)) {}

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }
  socklen_t length() const { return length_; }

 private:
  sockaddr_un address_{.sun_family = AF_UNIX};
  socklen_t length_;
};

class DescriptorMessage {
 public:
  DescriptorMessage() = default;
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  bool Send(int socket, int descriptor) {
    cmsghdr& header = *CMSG_FIRSTHDR(&message_);
    header.cmsg_len = CMSG_LEN(sizeof descriptor);
    header.cmsg_level = SOL_SOCKET;
    header.cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(&header), &descriptor, sizeof descriptor);
    return sendmsg(socket, &message_, MSG_NOSIGNAL) == 1;
  }

  // Negative when none came.
  int Receive(int socket) {
    int descriptor = -1;
    if (recvmsg(socket, &message_, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != 1) return descriptor;
    const cmsghdr* header = CMSG_FIRSTHDR(&message_);
    if (header != nullptr && header->cmsg_type == SCM_RIGHTS)
      std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
  }

 private:
  char byte_ = 0;
  iovec data_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr message_{.msg_iov = &data_,
                  .msg_iovlen = 1,
                  .msg_control = control_.data(),
                  .msg_controllen = control_.size()};
};

}  // namespace fftprof::wire
