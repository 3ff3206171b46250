/* A project that builds with a sanitizer may call its runtime under a macro of its own. In variants
 * without that runtime, the calls have nothing to do. Callers may pass arguments: none is read. */

#define DOES_NOTHING(name)                                                                         \
  __attribute__((weak)) long name(void) { return 0; }

DOES_NOTHING(__asan_poison_memory_region)
DOES_NOTHING(__asan_unpoison_memory_region)
DOES_NOTHING(__asan_address_is_poisoned)
DOES_NOTHING(__asan_region_is_poisoned)
DOES_NOTHING(__lsan_disable)
DOES_NOTHING(__lsan_enable)
DOES_NOTHING(__lsan_ignore_object)
DOES_NOTHING(__lsan_do_leak_check)
DOES_NOTHING(__lsan_do_recoverable_leak_check)
DOES_NOTHING(__msan_poison)
DOES_NOTHING(__msan_unpoison)
DOES_NOTHING(__msan_allocated_memory)
DOES_NOTHING(__tsan_acquire)
DOES_NOTHING(__tsan_release)
DOES_NOTHING(__sanitizer_print_stack_trace)
DOES_NOTHING(__sanitizer_set_death_callback)
DOES_NOTHING(__sanitizer_start_switch_fiber)
DOES_NOTHING(__sanitizer_finish_switch_fiber)
