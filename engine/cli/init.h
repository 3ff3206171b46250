/* `symtest init`: lets a project name its toolchain file as plain symsan.cmake. */
#pragma once

/* Writes the stub into the project's source directory, and returns the exit status. Dies rather
 * than replace a file that is not our stub as we wrote it. */
int command_init(const char *directory);
