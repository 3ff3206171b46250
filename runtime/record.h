/* Notes what a process of the suite was given, so that the engine can start it again by itself.
 * See protocol/record.h. Recording changes nothing that the program can see. */
#pragma once

/* Notes the command, before the program switches variant. `setting` is "ENGINE-PID:DIRECTORY". */
void record_start(const char *setting, char **argv, char **environment);

/* Notes standard input, and from now on modules and files. */
void record_run(void);

/* Notes a file that has just been opened with these flags. Does nothing unless recording. */
void record_open(int fd, int flags);
