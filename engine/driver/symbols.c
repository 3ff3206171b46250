#include "engine/driver/symbols.h"

#include "engine/driver/built.h"
#include "protocol/module.h"
#include "support/files.h"
#include "support/text.h"

#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void choose_version(void) { elf_version(EV_CURRENT); }

static Elf *open_elf(int fd) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose_version);
  return fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
}

struct symbol_table {
  Elf *elf;
  Elf_Data *data;
  size_t names;
};

static struct symbol_table find_table(Elf *elf, uint32_t type) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == type)
      return (struct symbol_table){elf, elf_getdata(section, NULL), header.sh_link};
  return (struct symbol_table){0};
}

/* Null past the end of the table. */
static const char *read_symbol(const struct symbol_table *table, size_t index, GElf_Sym *symbol) {
  if (!gelf_getsym(table->data, (int)index, symbol)) return NULL;
  return text_or(elf_strptr(table->elf, table->names, symbol->st_name), "");
}

/* The section that holds an object's coverage variant; see toolchain/object.h. */
static Elf_Data *find_variant(Elf *elf) {
  size_t names = 0;
  GElf_Shdr header;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : "";
    const char *key = name ? text_after(name, ".symsan.") : NULL;
    if (key && strcmp(key, variant_key(VARIANT_COVERAGE)) == 0) return elf_rawdata(section, NULL);
  }
  return NULL;
}

static void read_member(Elf *elf, const char *member, members_t *members) {
  GElf_Ehdr header;
  if (!gelf_getehdr(elf, &header)) return;
  bool is_shared = header.e_type == ET_DYN;
  struct symbols symbols = {member ? xstrdup(member) : NULL, .is_ours = find_variant(elf)};
  struct symbol_table table = find_table(elf, is_shared ? SHT_DYNSYM : SHT_SYMTAB);
  GElf_Sym symbol;
  const char *name = NULL;
  for (size_t i = 0; (name = read_symbol(&table, i, &symbol)); i++) {
    bool is_strong = GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
    if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
    if (symbol.st_shndx != SHN_UNDEF)
      strings_add(is_strong && symbol.st_shndx < SHN_LORESERVE ? &symbols.strong : &symbols.weak,
                  name);
    else if (is_strong)
      strings_add(&symbols.undefined, name);
  }
  table = find_table(elf, SHT_SYMTAB);
  for (size_t i = 0; is_shared && (name = read_symbol(&table, i, &symbol)); i++)
    if (symbol.st_info == GELF_ST_INFO(STB_LOCAL, STT_FUNC)) strings_add(&symbols.hidden, name);
  VEC_PUSH(members, symbols);
}

members_t symbols_read(const char *path) {
  members_t members = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  Elf *file = open_elf(fd);
  if (elf_kind(file) == ELF_K_ELF) read_member(file, NULL, &members);
  for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(file) == ELF_K_AR && next != ELF_C_NULL;) {
    Elf *member = elf_begin(fd, next, file);
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header) read_member(member, header->ar_name, &members);
    next = elf_next(member);
    elf_end(member);
  }
  elf_end(file);
  if (fd >= 0) close(fd);
  return members;
}

void symbols_free(struct symbols *symbols) {
  free(symbols->member);
  strings_free(&symbols->strong);
  strings_free(&symbols->weak);
  strings_free(&symbols->hidden);
  strings_free(&symbols->undefined);
}

/* Marks each section that refers to a missing symbol or a marked section. False if none is new. */
static bool mark_users(const struct symbol_table *table, const strings_t *missing, bool *marked,
                       size_t count) {
  bool grew = false;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(table->elf, section));) {
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || header.sh_info >= count)
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela use;
    GElf_Sym symbol;
    for (int i = 0; !marked[header.sh_info] && gelf_getrela(data, i, &use); i++) {
      const char *name = read_symbol(table, GELF_R_SYM(use.r_info), &symbol);
      if (name &&
          (symbol.st_shndx == SHN_UNDEF ? strings_have(missing, name)
                                        : symbol.st_shndx < count && marked[symbol.st_shndx]))
        marked[header.sh_info] = grew = true;
    }
  }
  return grew;
}

/* The coverage variant is read, since it is not optimised and so needs most. */
strings_t symbols_needing(const char *path, const strings_t *missing) {
  strings_t functions = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  Elf *file = open_elf(fd);
  const Elf_Data *data = find_variant(file);
  size_t size = data && data->d_size > sizeof(uint64_t) ? data->d_size - sizeof(uint64_t) : 0;
  char *copy = size ? xmemdup((char *)data->d_buf + sizeof(uint64_t), size) : NULL;
  Elf *variant = copy ? elf_memory(copy, size) : NULL;
  struct symbol_table table = find_table(variant, SHT_SYMTAB);
  size_t count = 0;
  elf_getshdrnum(variant, &count);
  bool *marked = xcalloc(count + 1, sizeof *marked);
  while (mark_users(&table, missing, marked, count)) {
  }
  GElf_Sym symbol;
  const char *name = NULL;
  for (size_t i = 0; (name = read_symbol(&table, i, &symbol)); i++)
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx < count &&
        marked[symbol.st_shndx])
      strings_add(&functions, name);
  free(marked);
  elf_end(variant);
  free(copy);
  elf_end(file);
  if (fd >= 0) close(fd);
  return functions;
}
