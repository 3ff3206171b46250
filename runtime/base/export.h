/* Marks for the symbols that programs and the models link to. All others are hidden. */
#pragma once

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Marks a function that the models call too. The prefix keeps it clear of the program's names. */
#ifdef symsan_rt_EXPORTS
#define SHARED(name) __asm__("__symsan_" #name) __attribute__((visibility("protected")))
#else
#define SHARED(name) __asm__("__symsan_" #name)
#endif
