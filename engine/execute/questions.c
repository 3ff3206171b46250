#include "engine/execute/questions.h"

#include "protocol/message.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PAYLOAD_BYTES = 1 << 28 };

void memory_file_read(int fd, struct bytes *content) {
  struct stat status = {0};
  bool fits = fstat(fd, &status) == 0 && status.st_size <= MAX_PAYLOAD_BYTES;
  bytes_resize(content, fits ? status.st_size : 0);
  ssize_t got = pread(fd, content->data, content->size, 0);
  bytes_resize(content, got > 0 ? got : 0);
}

bool question_receive(int socket, struct question *question, struct bytes *payload, int *reply) {
  int fds[2];
  if (!message_receive(socket, question, sizeof *question, fds, 2)) return false;
  *reply = fds[0];
  memory_file_read(fds[1], payload);
  if (fds[1] >= 0) close(fds[1]);
  return true;
}

bool question_number_module(struct sites *sites, const struct bytes *payload, int reply) {
  struct order order = {ORDER_NUMBER, sites_add(sites, payload)};
  message_send(reply, &order, sizeof order, NULL, 0);
  return order.first_site != SITE_UNKNOWN;
}
