/* The engine's end of the questions in protocol/fork_server.h, which test processes and runners
 * ask.
 */
#pragma once

#include "engine/debuginfo/sites.h"
#include "protocol/fork_server.h"

/* Reads a whole file in memory; one that is absurdly large reads as empty. */
void memory_file_read(int fd, struct bytes *content);

/* False at the end of the stream. The caller closes `reply`, unless it is -1. */
bool question_receive(int socket, struct question *question, struct bytes *payload, int *reply);

/* Answers a QUESTION_MODULE. False if the module's sites could not be added. */
bool question_number_module(struct sites *sites, const struct bytes *payload, int reply);
