/* The start of a test process: a test that the engine has started again, to run it confined and
 * have it announce its inputs. protocol/fork_server.h describes the four kinds of process. */
#pragma once

/* Reads the set-up from the engine's socket, confines the process, and turns on the hooks. */
void test_process_start(int socket);
