#include "engine/export/recorded/paths.h"

#include "engine/export/recorded/literals.h"
#include "support/hash.h"
#include "support/tuning.h"

typedef VEC(struct field_path) paths_t;

bool type_has_visible_members(const struct writer *writer, const struct type *type) {
  return type->kind == TYPE_RECORD &&
         table_get(&writer->recording->source->headers, hash_text(type->header, 0));
}

/* `prefix` ends in . or -> */
static void add_members(struct writer *writer, const char *prefix, const struct type *record,
                        uint64_t address, paths_t *paths) {
  const uint8_t *bytes = memory_bytes(writer->memory, address, record->size);
  if (!bytes || !type_has_visible_members(writer, record)) return;
  VEC_EACH (member, record->members) {
    const struct type *type = member->type;
    if (member->offset + type->size > record->size) continue;
    if (type->kind == TYPE_RECORD)
      add_members(writer,
                  member->name ? writer_text(writer, "%s%s.", prefix, member->name) : prefix, type,
                  address + member->offset, paths);
    else if (type->kind == TYPE_POINTER && member->name)
      VEC_PUSH(paths,
               (struct field_path){writer_text(writer, "%s%s", prefix, member->name), type->target,
                                   number_in_memory(type, bytes + member->offset).words[0]});
  }
}

struct field_path path_to_address(struct writer *writer, uint64_t address) {
  paths_t paths = {0};
  struct table seen = {0};
  struct field_path found = {0};
  VEC_EACH (holding, &writer->holdings)
    if (holding->object && holding->object->bytes)
      VEC_PUSH(&paths, (struct field_path){holding->address, holding->type, holding->start});
  for (size_t i = 0; i < paths.count && seen.count < EXPORT_MAX_LVALUES && !found.code; i++) {
    struct field_path path = paths.items[i];
    if (path.address == address) found = path;
    if (!path.address || !table_add(&seen, path.address)) continue;
    add_members(
        writer,
        writer_text(writer, *path.code == '&' ? "%s." : "%s->", path.code + (*path.code == '&')),
        path.type, path.address, &paths);
  }
  VEC_FREE(&paths);
  table_free(&seen);
  return found;
}
