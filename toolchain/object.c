/* Reads and appends ELF sections. Nothing that is in the file moves: a longer table of names and of
 * sections goes at its end. A twin is stored after its size, so that joined sections still parse.
 */
#include "toolchain/object.h"

/* A file with 65,280 sections or more keeps these two numbers in its first section header. */
struct layout {
  Elf64_Ehdr header;
  size_t section_count, names_index;
};

static Elf64_Shdr section_at(struct span file, const struct layout *layout, size_t index) {
  Elf64_Shdr section;
  memcpy(&section, file.data + layout->header.e_shoff + index * sizeof section, sizeof section);
  return section;
}

/* Empty if it lies outside the file. */
static struct span content_of(struct span file, Elf64_Shdr section) {
  bool inside = section.sh_offset <= file.size && section.sh_size <= file.size - section.sh_offset;
  return inside ? (struct span){file.data + section.sh_offset, section.sh_size}
                : (struct span){file.data, 0};
}

static bool read_layout(struct span file, struct layout *layout) {
  Elf64_Ehdr *header = &layout->header;
  if (file.size < sizeof *header) return false;
  memcpy(header, file.data, sizeof *header);
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_type != ET_REL || header->e_machine != EM_X86_64 ||
      header->e_shoff > file.size - sizeof(Elf64_Shdr))
    return false;
  Elf64_Shdr first = section_at(file, layout, 0);
  layout->section_count = header->e_shnum ? header->e_shnum : first.sh_size;
  layout->names_index = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
  return layout->section_count <= (file.size - header->e_shoff) / sizeof first &&
         layout->names_index < layout->section_count;
}

bool object_is_valid(struct span file) {
  struct layout layout;
  return read_layout(file, &layout);
}

static void pad(struct bytes *bytes, size_t alignment) {
  bytes_resize(bytes, (bytes->size + alignment - 1) / alignment * alignment);
}

static void append_string(struct bytes *bytes, const char *text) {
  bytes_append(bytes, text, strlen(text) + 1);
}

/* Returns its offset. */
static size_t append_aligned(struct bytes *file, const struct bytes *part) {
  pad(file, 8);
  bytes_append(file, bytes_text(part), part->size);
  return file->size - part->size;
}

static void add_section(struct bytes *file, const char *name, Elf64_Shdr section,
                        const struct bytes *content) {
  struct layout layout;
  if (!read_layout(span_of(file), &layout)) die("cannot add %s to what is not an object", name);
  struct span old_names =
      content_of(span_of(file), section_at(span_of(file), &layout, layout.names_index));
  struct bytes names = bytes_copy(old_names.data, old_names.size);
  struct bytes table =
      bytes_copy(file->data + layout.header.e_shoff, layout.section_count++ * sizeof section);

  section.sh_name = names.size;
  section.sh_offset = append_aligned(file, content);
  section.sh_size = content->size;
  append_string(&names, name);
  bytes_append(&table, &section, sizeof section);

  Elf64_Shdr *sections = (Elf64_Shdr *)table.data;
  sections[layout.names_index].sh_offset = append_aligned(file, &names);
  sections[layout.names_index].sh_size = names.size;
  bool many = layout.section_count >= SHN_LORESERVE;
  sections[0].sh_size = many ? layout.section_count : 0;
  layout.header.e_shnum = many ? 0 : layout.section_count;
  layout.header.e_shoff = append_aligned(file, &table);
  memcpy(file->data, &layout.header, sizeof layout.header);
  bytes_free(&names);
  bytes_free(&table);
}

static char *twin_section_name(enum variant variant) {
  return xformat(".symsan.%s", variant_key(variant));
}

void object_add_twin(struct bytes *object, enum variant variant, struct span twin) {
  uint64_t size = twin.size;
  struct bytes record = bytes_copy(&size, sizeof size);
  bytes_append(&record, twin.data, twin.size);
  char *name = twin_section_name(variant);
  add_section(object, name,
              (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXCLUDE, .sh_addralign = 1},
              &record);
  free(name);
  bytes_free(&record);
}

static void split_records(struct span records, spans_t *twins) {
  uint64_t size = 0;
  for (size_t at = 0; records.size - at >= sizeof size; at += size) {
    memcpy(&size, records.data + at, sizeof size);
    at += sizeof size;
    if (size > records.size - at) return;
    VEC_PUSH(twins, (struct span){records.data + at, size});
  }
}

spans_t object_twins(struct span file, enum variant variant) {
  spans_t twins = {0};
  struct layout layout;
  if (!read_layout(file, &layout)) return twins;
  struct span names = content_of(file, section_at(file, &layout, layout.names_index));
  char *name = twin_section_name(variant);
  size_t name_size = strlen(name) + 1;
  for (size_t i = 0; i < layout.section_count; i++) {
    Elf64_Shdr section = section_at(file, &layout, i);
    if (section.sh_name + name_size <= names.size &&
        memcmp(names.data + section.sh_name, name, name_size) == 0)
      split_records(content_of(file, section), &twins);
  }
  free(name);
  return twins;
}

bool object_has_twin(struct span file, enum variant variant) {
  spans_t twins = object_twins(file, variant);
  free(twins.items);
  return twins.count > 0;
}

static struct bytes empty_object(void) {
  static const struct empty {
    Elf64_Ehdr header;
    Elf64_Shdr sections[2];
    char names[sizeof "\0.shstrtab"];
  } empty = {{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
              .e_type = ET_REL,
              .e_machine = EM_X86_64,
              .e_version = EV_CURRENT,
              .e_shoff = offsetof(struct empty, sections),
              .e_ehsize = sizeof(Elf64_Ehdr),
              .e_shentsize = sizeof(Elf64_Shdr),
              .e_shnum = 2,
              .e_shstrndx = 1},
             {[1] = {.sh_name = 1,
                     .sh_type = SHT_STRTAB,
                     .sh_offset = offsetof(struct empty, names),
                     .sh_size = sizeof empty.names}},
             "\0.shstrtab"};
  return bytes_copy(&empty, sizeof empty);
}

struct bytes object_of_note(const struct variant_note *note) {
  struct bytes text = {0};
  append_string(&text, note->variant);
  append_string(&text, note->root);
  append_string(&text, note->output);
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
    append_string(&text, note->paths[variant]);
  pad(&text, 4);
  Elf64_Nhdr header = {sizeof VARIANT_NOTE_OWNER, text.size, VARIANT_NOTE_TYPE};
  struct bytes content = bytes_copy(&header, sizeof header);
  bytes_append(&content, VARIANT_NOTE_OWNER, sizeof VARIANT_NOTE_OWNER);
  pad(&content, 4);
  bytes_append(&content, text.data, text.size);

  struct bytes object = empty_object();
  add_section(&object, ".note.symsan",
              (Elf64_Shdr){.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 4},
              &content);
  /* Without this, the linker would make the stack executable. */
  add_section(&object, ".note.GNU-stack", (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1},
              &(struct bytes){0});
  bytes_free(&text);
  bytes_free(&content);
  return object;
}
