/* Messages with descriptors, on a SOCK_SEQPACKET socket. Both calls are safe in a signal handler.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MESSAGE_MAX_DESCRIPTORS = 5 };

bool message_send(int socket, const void *data, size_t size, const int *fds, size_t fd_count);

/* False at the end of the stream, and for a message of another size. Descriptors that did not come
 * are -1, and any beyond `fd_count` are closed. */
bool message_receive(int socket, void *data, size_t size, int *fds, size_t fd_count);
