/* Notes what a process of the suite was given, so that the engine can start it again by itself.
 * See protocol/record.h. Recording changes nothing that the program can see. */
#pragma once

/* Notes the command, before the program switches variant. `setting` is "ENGINE-PID:DIRECTORY".
 * If it is null, the process is still recorded if it descends from an engine that is recording. */
void record_start(const char *setting, char **argv, char **environment);

/* Notes standard input, and from now on modules, files and literals. */
void record_run(void);

/* Notes a file that has just been opened with these flags. Does nothing unless recording. */
void record_open(int fd, int flags);

/* Notes that the program asked for a variable, and returns the value to give it. That is `value`,
 * unless gcov asks where to write and the test has cleared the answer from the environment. */
char *record_lookup(const char *name, char *value);
