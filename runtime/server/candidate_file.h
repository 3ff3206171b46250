/* The file in memory from which a run reads its candidate, when the input is a file or stdin. */
#pragma once

#include "runtime/base/input.h"

/* In a fork server, once for all its runners. */
void candidate_file_create(void);

/* Replaces the file's content. In a traced run, what is read from it then has labels. */
void candidate_file_write(const struct candidate *candidate);

/* Opening the file by its path takes as long as a short run. So a process that runs in place keeps
 * it open, before its snapshot. The second function then serves the first plain opening of that
 * path in each run, and is negative for any other. */
void candidate_file_keep_reader(void);
int candidate_file_open(const char *wanted, long flags);

int candidate_file_fd(void);
const char *candidate_file_path(void);
