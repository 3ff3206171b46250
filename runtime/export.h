/* The runtime is built with hidden visibility; what programs and the models link to is marked. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
