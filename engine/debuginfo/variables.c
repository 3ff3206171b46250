#include "engine/debuginfo/variables.h"

#include "engine/debuginfo/dwarf_types.h"
#include "support/files.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A variable that has no file of its own is in the unit's source. */
static void add_file(Dwarf_Die *unit, Dwarf_Die *variable, strings_t *files) {
  const char *file = dwarf_decl_file(variable);
  if (!file) file = dwarf_diename(unit);
  if (!file) return;
  char *path = path_absolute(die_text(unit, DW_AT_comp_dir), file);
  strings_add(files, path);
  free(path);
}

static void search(Dwarf_Die *unit, Dwarf_Die *parent, const char *name, strings_t *files) {
  Dwarf_Die child;
  for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
    const char *own = dwarf_tag(&child) == DW_TAG_variable ? dwarf_diename(&child) : NULL;
    if (own && strcmp(own, name) == 0) add_file(unit, &child, files);
    search(unit, &child, name, files);
  }
}

strings_t variable_files(const char *module, uint64_t offset, const char *name) {
  strings_t files = {0};
  int fd = open(module, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return files;
  Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
  Dwarf_Die unit;
  for (Dwarf_CU *each = NULL;
       dwarf && dwarf_get_units(dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;)
    if (dwarf_haspc(&unit, offset) > 0) search(&unit, &unit, name, &files);
  dwarf_end(dwarf);
  close(fd);
  return files;
}
