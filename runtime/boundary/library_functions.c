/* One set holds both the name hashes of library functions, from the objects' notes, and their
 * addresses, from the symbol tables. It changes only when an object is loaded. */
#include "runtime/boundary/library_functions.h"

#include "protocol/boundary.h"
#include "runtime/base/raw.h"
#include "support/hash.h"

#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct set {
  size_t count, mask;
  uint32_t *callees; /* for the slot of an address, its function as a call_event has it */
  uint64_t keys[];   /* 0 is free */
};

static struct set *_Atomic functions;
static unsigned long long loads_seen, loads_named;

static uint64_t *slot_of(struct set *set, uint64_t key) {
  size_t at = (key * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
  while (set->keys[at & set->mask] && set->keys[at & set->mask] != key)
    at++;
  return &set->keys[at & set->mask];
}

static bool contains(uint64_t key) {
  struct set *set = functions;
  return set && *slot_of(set, key);
}

/* The old set is left mapped, as another thread may be reading it. */
static struct set *grown(const struct set *old) {
  size_t slots = old ? 4 * (old->mask + 1) : 1024;
  struct set *set = mmap(NULL, sizeof *set + slots * (sizeof *set->keys + sizeof *set->callees),
                         PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (set == MAP_FAILED) abort();
  set->mask = slots - 1;
  set->count = old ? old->count : 0;
  set->callees = (uint32_t *)(set->keys + slots);
  for (size_t i = 0; old && i <= old->mask; i++) {
    if (!old->keys[i]) continue;
    uint64_t *slot = slot_of(set, old->keys[i]);
    *slot = old->keys[i];
    set->callees[slot - set->keys] = old->callees[i];
  }
  return set;
}

static void add(uint64_t key) {
  struct set *set = functions;
  if (!set || 2 * set->count > set->mask) functions = set = grown(set);
  uint64_t *slot = slot_of(set, key);
  set->count += !*slot;
  *slot = key;
}

/* False if the segment has none of our notes. */
static bool add_names(const char *notes, size_t size, size_t alignment) {
  bool found = false;
  size_t slack = alignment == 8 ? 7 : 3;
  for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
    const Elf64_Nhdr *note = (const void *)(notes + at);
    size_t content = (at + sizeof *note + note->n_namesz + slack) & ~slack;
    at = (content + note->n_descsz + slack) & ~slack;
    if (at > size || note->n_namesz != sizeof LIBRARY_NOTE ||
        memcmp(note + 1, LIBRARY_NOTE, sizeof LIBRARY_NOTE) != 0)
      continue;
    found = true;
    for (uint64_t name; content + sizeof name <= at; content += sizeof name) {
      memcpy(&name, notes + content, sizeof name);
      add(name);
    }
  }
  return found;
}

static void add_symbols(const char *file, const Elf64_Shdr *sections, size_t index,
                        uintptr_t base) {
  const Elf64_Sym *symbols = (const void *)(file + sections[index].sh_offset);
  const char *names = file + sections[sections[index].sh_link].sh_offset;
  for (size_t i = 0; i < sections[index].sh_size / sizeof *symbols; i++) {
    const char *name = names + symbols[i].st_name;
    /* Optimisers and symbol versions add suffixes. */
    uint64_t hash = hash_bytes(name, strcspn(name, ".@"), 0), address = base + symbols[i].st_value;
    if (ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC || !symbols[i].st_value || !contains(hash))
      continue;
    add(address);
    struct set *set = functions;
    set->callees[slot_of(set, address) - set->keys] = (uint32_t)hash;
    for (enum trait trait = 0; trait <= TRAIT_MEASURES; trait++)
      if (library_has_trait(hash, trait)) add(trait_key(address, trait));
  }
}

static void add_addresses(const char *path, uintptr_t base) {
  int fd = raw_open(path, O_RDONLY); /* open() would announce it as an input */
  if (fd < 0) return;
  off_t size = lseek(fd, 0, SEEK_END);
  char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (file == MAP_FAILED) return;
  const Elf64_Ehdr *header = (const void *)file;
  if ((size_t)size >= sizeof *header && memcmp(file, ELFMAG, SELFMAG) == 0 &&
      header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= (size_t)size) {
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
      if (sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM)
        add_symbols(file, sections, i, base);
  }
  munmap(file, size);
}

static int scan_object(struct dl_phdr_info *object, size_t size, void *with_addresses) {
  (void)size;
  bool ours = false;
  for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       part++)
    if (part->p_type == PT_NOTE)
      ours |= add_names((char *)(object->dlpi_addr + part->p_vaddr), part->p_filesz, part->p_align);
  /* A program that is not position-independent has its own addresses for what it imports. */
  bool is_program = !*object->dlpi_name;
  if (with_addresses && (ours || is_program))
    add_addresses(is_program ? "/proc/self/exe" : object->dlpi_name, object->dlpi_addr);
  return 0;
}

/* The loader's lock is held, and is recursive, so one thread scans at a time. */
static int scan_if_new(struct dl_phdr_info *first, size_t size, void *with_addresses) {
  (void)size;
  if (first->dlpi_adds != loads_named) {
    loads_named = first->dlpi_adds;
    dl_iterate_phdr(scan_object, NULL);
  }
  if (with_addresses && first->dlpi_adds != loads_seen) {
    loads_seen = first->dlpi_adds;
    dl_iterate_phdr(scan_object, first);
  }
  return 1;
}

void library_scan(void) { dl_iterate_phdr(scan_if_new, &(bool){true}); }
void library_scan_names(void) { dl_iterate_phdr(scan_if_new, NULL); }

uint32_t library_callee_at(const void *address) {
  struct set *set = functions;
  return set ? set->callees[slot_of(set, (uintptr_t)address) - set->keys] : 0;
}

bool library_has_key(uint64_t key) { return contains(key); }
bool library_has_trait(uint64_t subject, enum trait trait) {
  return contains(trait_key(subject, trait));
}

bool library_has(uint64_t callee, const void *target) {
  if (callee != CALLEE_IS_INDIRECT) return callee == CALLEE_IS_LIBRARY || contains(callee);
  if (contains((uintptr_t)target)) return true;
  library_scan(); /* it may have come from dlopen */
  return contains((uintptr_t)target);
}
