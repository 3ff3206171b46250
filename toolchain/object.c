/* A variant's section holds a 64-bit size and then that many bytes. `ld -r` concatenates sections
 * of one name, and the sizes let us split them again. */
#include "toolchain/object.h"

#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

/* Null unless the file is a valid object. `names` receives the index of its section name table. */
static Elf *open_object(struct span file, size_t *names) {
  elf_version(EV_CURRENT);
  Elf *elf = file.size ? elf_memory((char *)file.data, file.size) : NULL;
  GElf_Ehdr header;
  size_t count = 0;
  if (gelf_getclass(elf) == ELFCLASS64 && gelf_getehdr(elf, &header) && header.e_type == ET_REL &&
      header.e_machine == EM_X86_64 && elf_getshdrnum(elf, &count) == 0 &&
      elf_getshdrstrndx(elf, names) == 0 && *names < count)
    return elf;
  elf_end(elf);
  return NULL;
}

bool object_is_valid(struct span file) {
  size_t names = 0;
  Elf *elf = open_object(file, &names);
  bool valid = elf;
  elf_end(elf);
  return valid;
}

static char *section_name(enum variant variant) {
  return xformat(".symsan.%s", variant_key(variant));
}

void records_append(struct bytes *records, struct span content) {
  uint64_t size = content.size;
  bytes_append(records, &size, sizeof size);
  if (size) bytes_append(records, content.data, size);
}

void records_split(struct span records, spans_t *contents) {
  uint64_t size = 0;
  for (size_t at = 0; records.size - at >= sizeof size; at += size) {
    memcpy(&size, records.data + at, sizeof size);
    at += sizeof size;
    if (size > records.size - at) return;
    VEC_PUSH(contents, (struct span){records.data + at, size});
  }
}

spans_t object_variants(struct span file, enum variant variant) {
  spans_t contents = {0};
  size_t names = 0;
  Elf *elf = open_object(file, &names);
  char *wanted = section_name(variant);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header)) continue;
    const char *name = elf_strptr(elf, names, header.sh_name);
    const Elf_Data *data = name && strcmp(name, wanted) == 0 ? elf_rawdata(section, NULL) : NULL;
    if (data) records_split((struct span){file.data + header.sh_offset, data->d_size}, &contents);
  }
  free(wanted);
  elf_end(elf);
  return contents;
}

bool object_has_variant(struct span file, enum variant variant) {
  spans_t contents = object_variants(file, variant);
  free(contents.items);
  return contents.count > 0;
}

/* An object that is being written. libelf writes only to a descriptor, so it is a file in memory.
 */
struct editor {
  int fd;
  Elf *elf;
};

static void check(bool succeeded) {
  if (!succeeded) die("cannot write an object file: %s", elf_errmsg(-1));
}

/* An empty `object` starts a new one. */
static struct editor editor_open(struct span object) {
  int fd = memfd_create("object", MFD_CLOEXEC);
  if (fd < 0 || pwrite(fd, object.data, object.size, 0) != (ssize_t)object.size)
    die("cannot hold an object file in memory: %s", strerror(errno));
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(fd, object.size ? ELF_C_RDWR : ELF_C_WRITE, NULL);
  check(elf);
  return (struct editor){fd, elf};
}

/* Replaces `object` by what was written. */
static void editor_close(struct editor editor, struct bytes *object) {
  elf_flagelf(editor.elf, ELF_C_SET, ELF_F_DIRTY); /* sections move, so all are written again */
  int64_t size = elf_update(editor.elf, ELF_C_WRITE);
  check(size >= 0);
  bytes_resize(object, size);
  if (pread(editor.fd, object->data, size, 0) != size)
    die("cannot read an object file back from memory: %s", strerror(errno));
  elf_end(editor.elf);
  close(editor.fd);
}

/* Returns the offset of the bytes in the section. They are not copied until editor_close. */
static size_t append_data(Elf_Scn *section, const void *bytes, size_t size) {
  Elf64_Shdr *header = elf64_getshdr(section);
  check(header);
  if (header->sh_size) check(elf_getdata(section, NULL)); /* or the new data would replace it */
  Elf_Data *data = elf_newdata(section);
  check(data);
  *data = (Elf_Data){.d_buf = (void *)bytes, .d_size = size, .d_align = 1, .d_version = EV_CURRENT};
  header->sh_size += size;
  return header->sh_size - size;
}

/* Adds an empty section. `name` must last until editor_close. */
static Elf_Scn *add_section(Elf *elf, const char *name, Elf64_Shdr header) {
  size_t names = 0;
  check(elf_getshdrstrndx(elf, &names) == 0);
  header.sh_name = append_data(elf_getscn(elf, names), name, strlen(name) + 1);
  Elf_Scn *section = elf_newscn(elf);
  check(gelf_update_shdr(section, &header));
  return section;
}

void object_add_variant(struct bytes *object, enum variant variant, struct span content) {
  struct editor editor = editor_open(span_of(object));
  char *name = section_name(variant);
  Elf_Scn *section = add_section(
      editor.elf, name,
      (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXCLUDE, .sh_addralign = 1});
  struct bytes record = {0};
  records_append(&record, content);
  append_data(section, record.data, record.size);
  editor_close(editor, object);
  bytes_free(&record);
  free(name);
}

/* Gives a new object its header and its section name table. */
static void start_object(Elf *elf) {
  static const char names[] = "\0.shstrtab";
  Elf64_Ehdr *header = elf64_newehdr(elf);
  check(header);
  header->e_ident[EI_DATA] = ELFDATA2LSB;
  header->e_type = ET_REL;
  header->e_machine = EM_X86_64;
  header->e_version = EV_CURRENT;
  Elf_Scn *section = elf_newscn(elf);
  check(gelf_update_shdr(section, &(Elf64_Shdr){.sh_name = 1, .sh_type = SHT_STRTAB}));
  append_data(section, names, sizeof names);
  header->e_shstrndx = elf_ndxscn(section);
}

static void pad(struct bytes *bytes, size_t alignment) {
  bytes_resize(bytes, (bytes->size + alignment - 1) / alignment * alignment);
}

static void append_string(struct bytes *bytes, const char *text) {
  bytes_append(bytes, text, strlen(text) + 1);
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

  struct editor editor = editor_open((struct span){(const uint8_t *)"", 0});
  start_object(editor.elf);
  Elf_Scn *section =
      add_section(editor.elf, ".note.symsan",
                  (Elf64_Shdr){.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 4});
  append_data(section, content.data, content.size);
  /* Without this, the linker would make the stack executable. */
  add_section(editor.elf, ".note.GNU-stack",
              (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1});
  struct bytes object = {0};
  editor_close(editor, &object);
  bytes_free(&text);
  bytes_free(&content);
  return object;
}

uint64_t object_hash_build_id(const char *path, uint64_t seed) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    if (segment.p_type != PT_NOTE) continue;
    const Elf_Data *notes =
        elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
    if (notes) seed = hash_bytes(notes->d_buf, notes->d_size, seed);
  }
  elf_end(elf);
  if (fd >= 0) close(fd);
  return seed;
}
