#include "remote/probe/piton-device-log.h"

#include <unistd.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-order.h"
#include "runtime/base/piton-text.h"

#define MAX_FOLDER_DEPTH 8
#define MAX_NAME 64
#define BINARY_PROBE_SIZE 256

struct PitonDeviceLog {
  GPtrArray *texts; /* what the records point into */
  GHashTable *names;
  GArray *records;
  gsize n_bytes;
};

static const char *const suffixes[] = {"log", NULL};

const char *const piton_level_names[] = {"debug",   "trace", "info", "event",
                                         "warning", "error", NULL};

PitonLevel piton_level_from_name(const char *name) {
  for (guint i = 0; name != NULL && piton_level_names[i] != NULL; i++)
    if (g_ascii_strcasecmp(name, piton_level_names[i]) == 0)
      return PITON_LEVEL_DEBUG + i;
  return PITON_LEVEL_NONE;
}

char *piton_record_dup_time(const PitonRecord *self) {
  int day = (int)(self->time / 1000000);
  int clock = (int)(self->time % 1000000);

  if (self->level == PITON_LEVEL_NONE)
    return g_strdup("");
  return g_strdup_printf("%04d-%02d-%02d %02d:%02d:%02d.%06d", day / 10000, day / 100 % 100,
                         day % 100, clock / 10000, clock / 100 % 100, clock % 100,
                         self->microseconds);
}

/* Copies what stands before `stop`, and steps past that. */
static gboolean read_name(const char **cursor, char stop, char name[MAX_NAME]) {
  for (guint i = 0; i < MAX_NAME && (*cursor)[i] != '\0' && (*cursor)[i] != '\n'; i++) {
    name[i] = (*cursor)[i];
    if (name[i] == stop) {
      name[i] = '\0';
      *cursor += i + 1;
      return TRUE;
    }
  }
  return FALSE;
}

/* In `form`, 0 stands for a digit. */
static gboolean read_digits(const char **cursor, const char *form, gint64 *value) {
  for (*value = 0; *form != '\0'; form++, (*cursor)++) {
    if (*form == '0' ? !g_ascii_isdigit(**cursor) : **cursor != *form)
      return FALSE;
    if (*form == '0')
      *value = *value * 10 + (**cursor - '0');
  }
  return TRUE;
}

/* "[LEVEL] MODULE(pid,process):time ". A process's name may hold brackets itself. */
static gboolean read_prefix(const char *line, PitonRecord *record, char module[MAX_NAME]) {
  const char *cursor = line + 1;
  char word[MAX_NAME];
  gint64 microseconds;

  if (*line != '[' || !read_name(&cursor, ']', word) || *cursor++ != ' ')
    return FALSE;
  record->level = piton_level_from_name(word);
  if (record->level == PITON_LEVEL_NONE || !read_name(&cursor, '(', module) ||
      !read_name(&cursor, ',', word))
    return FALSE;
  record->pid = (int)g_ascii_strtoll(word, NULL, 10);
  do {
    if (!read_name(&cursor, ')', word))
      return FALSE;
  } while (*cursor != ':');
  cursor += cursor[1] == ' ' ? 2 : 1;
  if (!read_digits(&cursor, "0000-00-00-00:00:00", &record->time) ||
      !read_digits(&cursor, ".000.000", &microseconds))
    return FALSE;
  record->microseconds = (int)microseconds;
  record->text = line;
  record->message = cursor + (*cursor == ' ');
  return TRUE;
}

gboolean piton_device_log_is_one(const char *path) {
  char start[BINARY_PROBE_SIZE] = {0};
  char module[MAX_NAME];
  PitonRecord record;
  gssize length;
  gsize size;
  int fd;

  if (!piton_file_has_suffix(path, suffixes))
    return FALSE;
  if (g_regex_match_simple("/(?:plog|device|host|event)[-\\w]*_\\d{17}\\.log$", path, G_REGEX_RAW,
                           0))
    return TRUE;
  fd = piton_file_open(path, &size, NULL);
  if (fd < 0)
    return FALSE;
  length = read(fd, start, sizeof start - 1);
  close(fd);
  return length > 0 && read_prefix(start + strspn(start, "\xef\xbb\xbf \r\n"), &record, module);
}

static void unify_line_ends(char *text) {
  char *out = text;

  for (const char *in = text; *in != '\0'; in++)
    if (*in != '\r')
      *out++ = *in;
    else if (in[1] != '\n')
      *out++ = '\n';
  while (out > text && out[-1] == '\n')
    out--;
  *out = '\0';
}

/* Takes `text`, and cuts it into records in place. */
static void add_text(PitonDeviceLog *self, char *text, const char *file) {
  gboolean continues = FALSE;
  char *next;

  g_ptr_array_add(self->texts, text);
  unify_line_ends(piton_text_make_plain(text));
  for (guint number = 1; *text != '\0'; number++, text = next) {
    PitonRecord record = {0};
    char module[MAX_NAME];

    next = strchrnul(text, '\n');
    next += *next == '\n';
    if (read_prefix(text + strspn(text, " \t"), &record, module))
      record.module = piton_texts_keep(self->names, module);
    else if (continues)
      continue;
    else
      record = (PitonRecord){.text = text, .message = text, .module = ""};
    if (number > 1)
      text[-1] = '\0';
    continues = record.level != PITON_LEVEL_NONE;
    record.file = file != NULL ? piton_texts_keep(self->names, file) : NULL;
    record.line = number;
    g_array_append_val(self->records, record);
  }
}

static PitonDeviceLog *new_empty(void) {
  PitonDeviceLog *self = g_atomic_rc_box_new0(PitonDeviceLog);

  self->texts = g_ptr_array_new_with_free_func(g_free);
  self->names = piton_texts_new();
  self->records = g_array_new(FALSE, FALSE, sizeof(PitonRecord));
  return self;
}

PitonDeviceLog *piton_device_log_new(const char *text) {
  PitonDeviceLog *self = new_empty();

  add_text(self, g_strdup(text), NULL);
  return self;
}

char *piton_device_log_decode(GBytes *bytes, GError **error) {
  gsize size = g_bytes_get_size(bytes);
  const char *data = g_bytes_get_data(bytes, NULL);
  char *text = piton_text_decode(bytes, NULL, NULL);

  if (text != NULL)
    return text;
  if (memchr(data, '\0', MIN(size, BINARY_PROBE_SIZE)) == NULL)
    return g_utf8_make_valid(data, (gssize)size);
  piton_error_set(error, PITON_ERROR_INVALID, _("It is not text. Unpack a compressed log first"));
  return NULL;
}

char *piton_device_log_read_text(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = piton_file_read(path, PITON_DEVICE_LOG_MAX_SIZE, error);
  char *text = bytes != NULL ? piton_device_log_decode(bytes, error) : NULL;

  if (bytes != NULL && text == NULL)
    g_prefix_error(error, _("Cannot read %s: "), path);
  return text;
}

static gboolean add_file(PitonDeviceLog *self, const char *path, GError **error) {
  char *text = piton_device_log_read_text(path, error);

  if (text == NULL)
    return FALSE;
  self->n_bytes += strlen(text);
  add_text(self, text, path);
  return self->n_bytes <= PITON_DEVICE_LOG_MAX_SIZE ||
         piton_fail(error, PITON_ERROR_LIMIT,
                    _("These logs are larger than %u MB together. Open one file, or a subfolder"),
                    (guint)(PITON_DEVICE_LOG_MAX_SIZE >> 20));
}

static gboolean add_folder(PitonDeviceLog *self, const char *folder, guint depth, GError **error) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
      if (piton_file_has_suffix(name, suffixes) && !add_file(self, path, error))
        return FALSE;
    } else if (depth < MAX_FOLDER_DEPTH && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
               !add_folder(self, path, depth + 1, error)) {
      return FALSE;
    }
  }
  return dir != NULL;
}

static int compare_records(gconstpointer a, gconstpointer b) {
  const PitonRecord *first = a;
  const PitonRecord *second = b;

  if (first->time != second->time)
    return first->time < second->time ? -1 : 1;
  if (first->microseconds != second->microseconds)
    return first->microseconds - second->microseconds;
  return strcmp(first->file, second->file);
}

PitonDeviceLog *piton_device_log_load(const char *path, GError **error) {
  g_autoptr(PitonDeviceLog) self = new_empty();

  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return add_file(self, path, error) ? g_steal_pointer(&self) : NULL;
  if (!add_folder(self, path, 0, error))
    return NULL;
  if (self->texts->len == 0) {
    piton_error_set(error, PITON_ERROR_INVALID, _("There is no .log file under %s"), path);
    return NULL;
  }
  g_array_sort(self->records, compare_records);
  return g_steal_pointer(&self);
}

PitonDeviceLog *piton_device_log_ref(PitonDeviceLog *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  PitonDeviceLog *self = data;

  g_ptr_array_unref(self->texts);
  g_hash_table_unref(self->names);
  g_array_unref(self->records);
}

void piton_device_log_unref(PitonDeviceLog *self) {
  g_atomic_rc_box_release_full(self, clear);
}

guint piton_device_log_get_size(const PitonDeviceLog *self) {
  return self->records->len;
}

const PitonRecord *piton_device_log_get(const PitonDeviceLog *self, guint index) {
  return &g_array_index(self->records, PitonRecord, index);
}

const PitonRecord *piton_device_log_get_first_error(const PitonDeviceLog *self) {
  for (guint i = 0; i < self->records->len; i++)
    if (piton_device_log_get(self, i)->level == PITON_LEVEL_ERROR)
      return piton_device_log_get(self, i);
  return NULL;
}

GStrv piton_device_log_dup_modules(const PitonDeviceLog *self) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autofree gpointer *names = NULL;
  guint n_names;

  for (guint i = 0; i < self->records->len; i++)
    if (*piton_device_log_get(self, i)->module != '\0')
      g_hash_table_add(seen, (gpointer)piton_device_log_get(self, i)->module);
  names = g_hash_table_get_keys_as_array(seen, &n_names);
  qsort(names, n_names, sizeof *names, piton_order_strings);
  return g_strdupv((GStrv)names);
}

char *piton_device_log_dup_text(const PitonDeviceLog *self) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < self->records->len; i++)
    g_string_append_c(g_string_append(text, piton_device_log_get(self, i)->text), '\n');
  return g_string_free(text, FALSE);
}
