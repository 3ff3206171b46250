#include "protocol/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union attachment {
  struct cmsghdr header;
  char space[CMSG_SPACE(MESSAGE_MAX_DESCRIPTORS * sizeof(int))];
};

bool message_send(int socket, const void *data, size_t size, const int *fds, size_t fd_count) {
  struct iovec part = {(void *)data, size};
  struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
  union attachment attachment = {.space = {0}};
  if (fd_count) {
    attachment.header.cmsg_len = CMSG_LEN(fd_count * sizeof *fds);
    attachment.header.cmsg_level = SOL_SOCKET;
    attachment.header.cmsg_type = SCM_RIGHTS;
    memcpy(attachment.space + CMSG_LEN(0), fds, fd_count * sizeof *fds);
    message.msg_control = &attachment;
    message.msg_controllen = CMSG_SPACE(fd_count * sizeof *fds);
  }
  ssize_t sent = 0;
  while ((sent = sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 && errno == EINTR)
    continue;
  return sent == (ssize_t)size;
}

bool message_receive(int socket, void *data, size_t size, int *fds, size_t fd_count) {
  struct iovec part = {data, size};
  union attachment attachment = {.space = {0}};
  struct msghdr message = {.msg_iov = &part,
                           .msg_iovlen = 1,
                           .msg_control = &attachment,
                           .msg_controllen = sizeof attachment};
  ssize_t got = 0;
  while ((got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR)
    continue;
  bool whole = got == (ssize_t)size && !(message.msg_flags & MSG_TRUNC);
  size_t arrived = 0;
  if (got >= 0 && message.msg_controllen && attachment.header.cmsg_type == SCM_RIGHTS)
    arrived = (attachment.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
  for (size_t i = 0; i < fd_count; i++)
    fds[i] = -1;
  for (size_t i = 0; i < arrived; i++) {
    int fd = -1;
    memcpy(&fd, attachment.space + CMSG_LEN(i * sizeof fd), sizeof fd);
    if (whole && i < fd_count)
      fds[i] = fd;
    else
      close(fd);
  }
  return whole;
}
