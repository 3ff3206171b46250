/* How x86-64 passes arguments and results (the System V ABI), as far as the engine needs to know.
 * A call is recorded as the machine words that it passes: the address for a large result comes
 * first, a large record goes by its address, and a small one in one or two words. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a plain struct of this size is passed and returned by address. */
static inline bool abi_passes_by_address(uint64_t size) { return size > 2 * sizeof(uint64_t); }

/* How many words a struct takes that is not. */
static inline unsigned abi_word_count(uint64_t size) { return size > sizeof(uint64_t) ? 2 : 1; }

/* Whether a word lies in the range where a process can have objects. */
static inline bool abi_may_be_address(uint64_t word) { return word > UINT16_MAX && !(word >> 47); }
