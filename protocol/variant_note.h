/* The ELF note in which the compiler wrapper tells a program or library where its variants are.
 * Its description is the strings of struct variant_note in order, each with its terminator. */
#pragma once

#include "protocol/module.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

#define VARIANT_NOTE_OWNER "symsan"
#define VARIANT_NOTE_TYPE 1
/* Appended to the path of a variant that could not be built: the file that says why. */
#define VARIANT_LOG_SUFFIX ".log"
/* The flags with which dlopen's replacement opens a library to read its note. They make no sense
 * together, so the runtime can tell that the file is not one of the test's inputs. */
#define VARIANT_NOTE_OPEN_FLAGS (O_RDONLY | O_EXCL | O_NOCTTY | O_CLOEXEC)

struct variant_note {
  const char *variant; /* this file's own; "" if it has the project's sanitizers and no pass */
  const char *root;
  const char *output;               /* where the project's own output was linked */
  const char *paths[VARIANT_COUNT]; /* absolute; "" where this file itself will do */
};

/* The path of the variant with this variant_key(), or null if there is no such variant. */
static inline const char *variant_note_path(const struct variant_note *note, const char *variant) {
  for (enum variant each = 0; each < VARIANT_COUNT; each++)
    if (strcmp(variant, variant_key(each)) == 0) return note->paths[each];
  return NULL;
}

static inline bool variant_note_decode(const char *text, size_t size, struct variant_note *note) {
  const char *end = text + size;
  const char **first[] = {&note->variant, &note->root, &note->output};
  const size_t first_count = sizeof first / sizeof *first;
  for (size_t i = 0; i < first_count + VARIANT_COUNT; i++) {
    const char *terminator = memchr(text, 0, end - text);
    if (!terminator) return false;
    *(i < first_count ? first[i] : &note->paths[i - first_count]) = text;
    text = terminator + 1;
  }
  return true;
}

/* Looks through a segment whose content is at `notes`. The result points into it. */
static inline bool variant_note_in_segment(const Elf64_Phdr *segment, const char *notes,
                                           struct variant_note *note) {
  if (segment->p_type != PT_NOTE) return false;
  size_t mask = segment->p_align == 8 ? 7 : 3;
  for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_filesz;) {
    Elf64_Nhdr header;
    memcpy(&header, notes + at, sizeof header);
    size_t owner = at + sizeof header, text = (owner + header.n_namesz + mask) & ~mask;
    if (text + header.n_descsz > segment->p_filesz) break;
    if (header.n_type == VARIANT_NOTE_TYPE && header.n_namesz == sizeof VARIANT_NOTE_OWNER &&
        memcmp(notes + owner, VARIANT_NOTE_OWNER, sizeof VARIANT_NOTE_OWNER) == 0)
      return variant_note_decode(notes + text, header.n_descsz, note);
    at = (text + header.n_descsz + mask) & ~mask;
  }
  return false;
}

/* The loader lists the program first, so this ends the iteration either way. */
static inline int variant_note_visit(struct dl_phdr_info *program, size_t size, void *note) {
  (void)size;
  for (size_t i = 0; i < program->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &program->dlpi_phdr[i];
    if (variant_note_in_segment(segment, (const char *)(program->dlpi_addr + segment->p_vaddr),
                                note))
      return 1;
  }
  return -1;
}

/* The same for the running program. */
static inline bool variant_note_of_program(struct variant_note *note) {
  return dl_iterate_phdr(variant_note_visit, note) > 0;
}

/* The same for the content of a whole file, which may be anything. */
static inline bool variant_note_in_file(const void *file, size_t size, struct variant_note *note) {
  const Elf64_Ehdr *header = file;
  if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff > size ||
      header->e_phnum * sizeof(Elf64_Phdr) > size - header->e_phoff)
    return false;
  for (size_t i = 0; i < header->e_phnum; i++) {
    Elf64_Phdr segment;
    memcpy(&segment, (const char *)file + header->e_phoff + i * sizeof segment, sizeof segment);
    if (segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset &&
        variant_note_in_segment(&segment, (const char *)file + segment.p_offset, note))
      return true;
  }
  return false;
}
