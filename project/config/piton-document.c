#include "project/config/piton-document.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"

#define MAX_SIZE ((gsize)4 << 20)
#define NUMBER_CHARACTERS "0123456789+-.eE"

typedef struct {
  const char *at;
  int line;
} Place;

PitonDocument *piton_document_new(const char *path) {
  PitonDocument *self = g_new0(PitonDocument, 1);

  self->path = g_strdup(path);
  self->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  self->encoding.charset = "UTF-8";
  return self;
}

void piton_document_free(PitonDocument *self) {
  g_hash_table_unref(self->places);
  cJSON_Delete(self->root);
  g_free(self->text);
  g_free(self->path);
  g_free(self);
}

int piton_document_get_line(const PitonDocument *self, const cJSON *value) {
  const Place *place = g_hash_table_lookup(self->places, value);

  return place != NULL ? place->line : 0;
}

void piton_document_spell_out(const PitonDocument *self, cJSON *value) {
  const Place *place = g_hash_table_lookup(self->places, value);
  g_autofree char *spelling = NULL;
  g_autoptr(cJSON) string = NULL;

  if (!cJSON_IsNumber(value))
    return;
  spelling = place != NULL ? g_strndup(place->at, strspn(place->at, NUMBER_CHARACTERS))
                           : piton_json_print(value, FALSE);
  string = cJSON_CreateString(spelling);
  value->type = cJSON_String;
  value->valuestring = g_steal_pointer(&string->valuestring);
}

gboolean piton_document_fail(PitonDocument *self, const cJSON *value, GError **error,
                             const char *format, ...) {
  g_autofree char *message = NULL;
  va_list args;

  va_start(args, format);
  message = g_strdup_vprintf(format, args);
  va_end(args);
  self->error_line = piton_document_get_line(self, value);
  if (self->error_line == 0)
    return piton_fail(error, PITON_ERROR_INVALID, "%s", message);
  return piton_fail(error, PITON_ERROR_INVALID, _("%s, line %d: %s"), self->path, self->error_line,
                    message);
}

static void advance(Place *place) {
  place->line += *place->at == '\n' || (*place->at == '\r' && place->at[1] != '\n');
  place->at += *place->at != '\0';
}

static void skip_separators(Place *place) {
  while (*place->at != '\0' && ((guchar)*place->at <= ' ' || strchr(",:]}", *place->at) != NULL))
    advance(place);
}

/* FALSE if the string holds a NUL, at which cJSON cuts it short. */
static gboolean skip_string(Place *place) {
  gboolean whole = TRUE;

  for (advance(place); *place->at != '"' && *place->at != '\0'; advance(place)) {
    if (*place->at != '\\')
      continue;
    advance(place);
    /* cJSON also makes a NUL of digits that are not hexadecimal, as in "C:\users". */
    if (*place->at == 'u' && (g_str_has_prefix(place->at, "u0000") ||
                              strspn(place->at + 1, "0123456789abcdefABCDEF") < 4))
      whole = FALSE;
  }
  advance(place);
  return whole;
}

/* Walks the tree and the text that it was parsed from side by side. */
static gboolean locate(PitonDocument *self, const cJSON *value, Place *place, GError **error) {
  g_autoptr(GHashTable) keys = NULL;
  gboolean whole = TRUE;

  skip_separators(place);
  if (value->string != NULL) {
    whole = skip_string(place);
    skip_separators(place);
  }
  g_hash_table_insert(self->places, (gpointer)value, g_memdup2(place, sizeof *place));
  if (cJSON_IsString(value))
    whole &= skip_string(place);
  else if (cJSON_IsArray(value) || cJSON_IsObject(value))
    advance(place);
  else
    place->at += strspn(place->at, NUMBER_CHARACTERS "trufalsn");
  if (!whole)
    return piton_document_fail(self, value, error,
                               _("a \\u escape is not a character; write a backslash as \\\\"));

  keys = cJSON_IsObject(value) ? g_hash_table_new(piton_hash_text, g_str_equal) : NULL;
  for (const cJSON *child = value->child; child != NULL; child = child->next) {
    if (!locate(self, child, place, error))
      return FALSE;
    if (keys != NULL && !g_hash_table_add(keys, child->string))
      return piton_document_fail(self, child, error, _("\"%s\" is given twice; remove one"),
                                 child->string);
  }
  return TRUE;
}

static gboolean check_format(PitonDocument *self, int known, GError **error) {
  const cJSON *format = piton_json_get(self->root, "format");

  if (format == NULL)
    return TRUE;
  if (!cJSON_IsNumber(format) || format->valuedouble < 1 ||
      format->valuedouble != floor(format->valuedouble))
    return piton_document_fail(self, format, error, _("\"format\" must be the number %d"), known);
  if (format->valuedouble <= known)
    return TRUE;
  self->error_line = piton_document_get_line(self, format);
  return piton_fail(error, PITON_ERROR_UNSUPPORTED,
                    _("%s has format %.0f, which needs a newer Piton; this one reads format %d"),
                    self->path, format->valuedouble, known);
}

gboolean piton_document_parse(PitonDocument *self, const char *text, int format, GError **error) {
  Place place = {.line = 1};

  g_return_val_if_fail(self->root == NULL, FALSE);

  /* A file that went through two editors can have a second BOM, which cJSON skips. */
  while (g_str_has_prefix(text, "\xef\xbb\xbf"))
    text += 3;
  place.at = self->text = g_strdup(text);
  self->has_crlf = strstr(text, "\r\n") != NULL;
  self->root = piton_json_parse(text, &self->error_line, error);
  if (self->root == NULL) {
    g_prefix_error(error, "%s, ", self->path);
    return FALSE;
  }
  if (!locate(self, self->root, &place, error))
    return FALSE;
  if (!cJSON_IsObject(self->root))
    return piton_document_fail(self, self->root, error, _("the file must hold one object, in { }"));
  return check_format(self, format, error);
}

gboolean piton_document_read(PitonDocument *self, int format, GError **error) {
  g_autoptr(GBytes) bytes = NULL;
  g_autofree char *text = NULL;
  struct stat info;

  if (lstat(self->path, &info) != 0 && errno == ENOENT) {
    self->root = cJSON_CreateObject();
    cJSON_AddNumberToObject(self->root, "format", format);
    return TRUE;
  }
  bytes = piton_file_read(self->path, MAX_SIZE, error);
  if (bytes == NULL)
    return FALSE;
  text = piton_text_decode(bytes, &self->encoding, error);
  if (text == NULL) {
    g_prefix_error(error, _("Cannot read %s: "), self->path);
    return FALSE;
  }
  return piton_document_parse(self, text, format, error);
}

static void freeze_numbers(const PitonDocument *self, cJSON *value) {
  const Place *place = g_hash_table_lookup(self->places, value);

  if (place != NULL && (*place->at == '-' || g_ascii_isdigit(*place->at))) {
    piton_document_spell_out(self, value);
    value->type = cJSON_Raw;
  }
  for (cJSON *child = value->child; child != NULL; child = child->next)
    freeze_numbers(self, child);
}

void piton_document_start_editing(PitonDocument *self) {
  freeze_numbers(self, self->root);
  g_hash_table_remove_all(self->places);
}

gboolean piton_document_save(const PitonDocument *self, GError **error) {
  g_autofree char *printed = piton_json_print(self->root, TRUE);
  g_autoptr(GString) text = g_string_append_c(g_string_new(printed), '\n');
  g_autoptr(GBytes) bytes = NULL;

  if (self->has_crlf)
    g_string_replace(text, "\n", "\r\n", 0);
  bytes = piton_text_encode(text->str, &self->encoding, error);
  if (bytes == NULL) {
    g_prefix_error(error, _("Cannot write %s: "), self->path);
    return FALSE;
  }
  if (g_bytes_get_size(bytes) > MAX_SIZE)
    return piton_fail_errno(error, EFBIG, _("Cannot write %s"), self->path);
  return piton_file_write(self->path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                          error);
}
