#include "engine/export/recorded/streams.h"

#include "engine/export/draft/helpers.h"
#include "engine/export/recorded/literals.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

bool type_is_stdio_file(const struct type *type) {
  return type && type->kind == TYPE_POINTER && type->target->name &&
         name_in(type->target->name, "FILE std::FILE *_IO_FILE");
}

/* The call of a helper that is given the input after its `first` arguments. There are two, for a
 * text and for any bytes. */
static const char *call_with_input(struct writer *writer, const char *for_text,
                                   const char *for_bytes, const char *first) {
  const struct bytes *input = writer->recording->request->candidate.bytes;
  const char *text = literal_of_text(writer, bytes_text(input), input->size);
  const char *helper = bytes_are_text(input) ? for_text : for_bytes;
  writer->has_input = true;
  draft_name_datum(writer->draft, text, "content");
  draft_add_definition(writer->draft, writer_keep(writer, helper_definition(helper)));
  return bytes_are_text(input)
             ? writer_text(writer, "%s(%s%s)", helper, first, text)
             : writer_text(writer, "%s(%s%s, %zu)", helper, first, text, input->size);
}

/* A test runs in a directory of its own. The file is removed at the draft's end. */
static const char *new_path(struct writer *writer, const char *stem, const char *ending) {
  const char *path = writer_text(writer, "%s%s", stem, ending);
  for (unsigned number = 2; !writer_reserve(writer, writer_text(writer, "/%s", path)); number++)
    path = writer_text(writer, "%s_%u%s", stem, number, ending);
  path = literal_of_text(writer, path, strlen(path));
  VEC_PUSH(&writer->closing, writer_text(writer, "remove(%s);", path));
  return path;
}

/* The statements that undo these come last in any case, so they are never left out. */
static const char *make_file(struct writer *writer, const char *wish, bool holds_input) {
  enum group_use use = writer->draft->use;
  draft_begin_group(writer->draft, GROUP_NONE);
  const char *file = writer_name(writer, wish, "file", "stream");
  writer_include(writer, "stdio.h");
  if (!holds_input)
    draft_add_definition(writer->draft, writer_keep(writer, helper_definition("empty_stream")));
  draft_declare(writer->draft, writer_declarator(writer, "FILE *", file), file,
                holds_input ? call_with_input(writer, "stream_with_text", "stream_with", "")
                            : "empty_stream()");
  VEC_PUSH(&writer->closing, writer_text(writer, "fclose(%s);", file));
  draft_begin_group(writer->draft, use);
  return file;
}

bool stream_is_input_path(const struct writer *writer, const char *text) {
  const struct input *input = recording_input(writer->recording);
  return input->kind->has_path && strcmp(path_name(text), path_name(input->file)) == 0;
}

const char *stream_of_path(struct writer *writer, const char *text) {
  if (!stream_is_input_path(writer, text)) return NULL;
  if (writer->input_path) return writer->input_path;
  writer->input_path = new_path(writer, "input", text_or(strrchr(path_name(text), '.'), ""));
  enum group_use use = writer->draft->use;
  draft_begin_group(writer->draft, GROUP_NONE);
  draft_add(writer->draft, LINE_CODE, "%s;",
            call_with_input(writer, "write_text", "write_file",
                            writer_text(writer, "%s, ", writer->input_path)));
  draft_begin_group(writer->draft, use);
  return writer->input_path;
}

static const char *stream_of_file(struct writer *writer, size_t index, size_t argument) {
  const struct recording *recording = writer->recording;
  const struct call *call = recording_call(recording, index);
  const struct value *value = &call->arguments.items[argument];
  const struct input_kind *kind = recording_input(recording)->kind;
  uint64_t known = table_get(&writer->streams, value->words[0]);
  if (known) return (const char *)known;
  const char *name = call->function->name;
  bool is_written = part_in(name, strlen(name), "*write* *dump* *print* *save* *emit* *output*");
  bool holds_input = kind->is_stream && !is_written && !writer->has_input &&
                     (value->name ? !kind->has_path && strcmp(value->name, "stdin") == 0
                                  : kind->has_path && index >= recording->program->input_call);
  if (!holds_input && !is_written) return NULL;
  const char *file = make_file(writer, parameter_name(call, argument), holds_input);
  if (holds_input) writer->input_stream = value->words[0];
  *table_at(&writer->streams, value->words[0]) = (uintptr_t)file;
  return file;
}

const char *stream_of_argument(struct writer *writer, size_t call, size_t index) {
  const struct value *value = &recording_call(writer->recording, call)->arguments.items[index];
  if (!value->words[0] || !value->type) return NULL;
  if (type_is_stdio_file(value->type)) return stream_of_file(writer, call, index);
  const char *text = value->type->kind == TYPE_POINTER && type_is_byte(value->type->target)
                         ? text_in_memory(writer->memory, value->words[0])
                         : NULL;
  return text ? stream_of_path(writer, text) : NULL;
}
