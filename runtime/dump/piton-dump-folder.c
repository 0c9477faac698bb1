/* Finds dumps in a tree, and tells a file's layer from its name. */
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-text.h"
#include "runtime/dump/piton-cann-fields.h"
#include "runtime/dump/piton-dump-private.h"
#include "runtime/formats/piton-npy.h"

#define MAX_DEPTH 12
#define MAX_MAPPING_SIZE ((gsize)64 << 20)
#define TIME_DIGITS 14
#define MSPROBE_FILE "dump.json"
#define MINDSPORE_FILE "statistic.csv"

/* type.name.task[.stream].time, and more numbers for a task that was split. */
#define CANN_NAME "^([^.]+)\\.([^.]+)((?:\\.[0-9]+){2,7})"

typedef enum {
  NAME_CANN,
  NAME_CONVERTED, /* one tensor of such a file, as msProbe and MindSpore write it */
  NAME_REFERENCE, /* name.index.time.npy */
  N_NAMES,
} NameKind;

static GStrv split_name(NameKind kind, const char *name) {
  static const char *const patterns[] = {
      CANN_NAME "$", CANN_NAME "\\.(input|output)\\.([0-9]+)(?:\\.\\w+)*\\.npy$",
      "^(.+)\\.([0-9]+)\\.([0-9]+)\\.npy$"};
  static GRegex *regexes[N_NAMES];
  g_autoptr(GMatchInfo) match = NULL;

  if (g_once_init_enter(&regexes[kind]))
    g_once_init_leave(&regexes[kind],
                      g_regex_new(patterns[kind], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
  return g_regex_match(regexes[kind], name, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static gboolean has_suffix(const char *name, const char *suffix) {
  return piton_file_has_suffix(name, (const char *const[]){suffix, NULL});
}

static gboolean is_number(const char *name) {
  return *name != '\0' && name[strspn(name, G_CSET_DIGITS)] == '\0';
}

static gboolean is_cann_file(const char *folder, const char *name) {
  g_auto(GStrv) parts = split_name(NAME_CANN, name);
  g_autofree char *mapping = g_build_filename(folder, DUMP_MAPPING_FILE, NULL);

  return parts != NULL || (is_number(name) && g_file_test(mapping, G_FILE_TEST_EXISTS));
}

/* Puts step10 after step9, in any locale. */
static int compare_naturally(const char *a, const char *b) {
  while (*a != '\0' || *b != '\0') {
    gsize a_digits = strspn(a, G_CSET_DIGITS);
    gsize b_digits = strspn(b, G_CSET_DIGITS);
    gsize length = MAX(MIN(a_digits, b_digits), 1);
    int order = a_digits > 0 && b_digits > 0 && a_digits != b_digits ? (a_digits > b_digits) * 2 - 1
                                                                     : strncmp(a, b, length);

    if (order != 0)
      return order;
    a += length;
    b += length;
  }
  return 0;
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return compare_naturally(*(char *const *)a, *(char *const *)b);
}

/* Sorted, and without hidden ones. */
static GPtrArray *list_names(const char *folder, GError **error) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
  GPtrArray *names = dir != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL)
    if (*name != '.')
      g_ptr_array_add(names, g_strdup(name));
  if (names != NULL)
    g_ptr_array_sort(names, compare_names);
  return names;
}

/* FALSE if the folder's own files are no dump. */
static gboolean find_kind(const char *folder, const GPtrArray *names, PitonDumpKind *kind) {
  gboolean found[PITON_DUMP_MINDSPORE + 1] = {0};
  static const PitonDumpKind preferred[] = {PITON_DUMP_MSPROBE, PITON_DUMP_CANN, PITON_DUMP_NPY,
                                            PITON_DUMP_MINDSPORE};

  for (guint i = 0; i < names->len; i++) {
    found[PITON_DUMP_MSPROBE] |= g_ascii_strcasecmp(names->pdata[i], MSPROBE_FILE) == 0;
    found[PITON_DUMP_MINDSPORE] |= g_ascii_strcasecmp(names->pdata[i], MINDSPORE_FILE) == 0;
    found[PITON_DUMP_NPY] |= has_suffix(names->pdata[i], "npy");
    found[PITON_DUMP_CANN] = found[PITON_DUMP_CANN] || is_cann_file(folder, names->pdata[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS(preferred); i++)
    if (found[ *kind = preferred[i]])
      return TRUE;
  return FALSE;
}

static gboolean is_time(const char *name) {
  return is_number(name) && strlen(name) == TIME_DIGITS;
}

static void search(const char *folder, int depth, GPtrArray *found) {
  g_autoptr(GPtrArray) names = list_names(folder, NULL);
  PitonDumpKind kind;
  gboolean is_dump = names != NULL && find_kind(folder, names, &kind);
  guint first = found->len;

  if (is_dump && kind != PITON_DUMP_NPY) {
    g_ptr_array_add(found, g_strdup(folder));
    return;
  }
  for (guint i = 0; names != NULL && depth < MAX_DEPTH && i < names->len; i++) {
    g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

    /* CANN's folders of times may lie beside .npy files, such as the run's outputs. */
    if ((is_time(names->pdata[i]) ? i + 1 == names->len || !is_time(names->pdata[i + 1])
                                  : !is_dump) &&
        g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
      search(path, depth + 1, found);
  }
  if (is_dump && found->len == first)
    g_ptr_array_add(found, g_strdup(folder));
}

GStrv piton_dump_find(const char *path, GError **error) {
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);

  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    search(path, 0, found);
  else if (g_file_test(path, G_FILE_TEST_EXISTS))
    g_ptr_array_add(found, g_strdup(path));
  else
    piton_error_set(error, PITON_ERROR_MISSING, _("There is no file or folder %s"), path);
  if (found->len == 0 && g_file_test(path, G_FILE_TEST_IS_DIR))
    piton_error_set(error, PITON_ERROR_INVALID,
                    _("%s holds no dump. Piton reads CANN's binary files, .npy files, msProbe's "
                      "dump.json and MindSpore's statistic.csv"),
                    path);
  if (found->len == 0)
    return NULL;
  g_ptr_array_add(found, NULL);
  return (GStrv)g_ptr_array_free(g_steal_pointer(&found), FALSE);
}

/* The stream's number may be absent, and the time is by far the largest. */
static guint64 find_time(const char *numbers) {
  guint64 time = 0;

  for (char *end = (char *)numbers; *end == '.';) {
    guint64 number = g_ascii_strtoull(end + 1, &end, 10);

    time = MAX(time, number);
  }
  return time;
}

/* From a number to the name that was too long. */
static GHashTable *read_mapping(const char *folder) {
  GHashTable *mapping = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  g_autofree char *path = g_build_filename(folder, DUMP_MAPPING_FILE, NULL);
  g_autofree char *text = piton_text_read(path, MAX_MAPPING_SIZE, NULL);
  g_auto(GStrv) lines = piton_text_split_lines(text != NULL ? text : "");

  for (guint i = 0; lines[i] != NULL; i++) {
    g_auto(GStrv) cells = g_strsplit_set(lines[i], ",;\t", 2);

    if (g_strv_length(cells) == 2)
      g_hash_table_insert(mapping, g_strdup(g_strstrip(cells[0])), g_strdup(g_strstrip(cells[1])));
  }
  return mapping;
}

static void add_cann(PitonDump *self, const char *path, const char *name) {
  g_auto(GStrv) parts = split_name(NAME_CANN, name);
  PitonDumpLayer *layer =
      piton_dump_add_layer(self, parts != NULL ? parts[2] : name, parts != NULL ? parts[1] : "");

  layer->time = parts != NULL ? find_time(parts[3]) : 0;
  piton_dump_read_cann(self, layer, path);
}

static void add_npy(PitonDump *self, const char *path, const char *name) {
  g_auto(GStrv) converted = split_name(NAME_CONVERTED, name);
  g_auto(GStrv) reference = converted == NULL ? split_name(NAME_REFERENCE, name) : NULL;
  PitonDumpLayer *layer = self->layers->len > 0 ? self->layers->pdata[self->layers->len - 1] : NULL;
  g_autofree char *stem = g_strndup(name, MAX(strlen(name), 4) - 4);
  g_autoptr(GError) error = NULL;
  PitonDumpTensor *tensor;

  if (converted != NULL) {
    if (layer == NULL || !g_str_equal(layer->name, converted[2]) ||
        layer->time != find_time(converted[3]))
      layer = piton_dump_add_layer(self, converted[2], converted[1]);
    layer->time = find_time(converted[3]);
    tensor = piton_dump_add_tensor(layer, g_ascii_tolower(*converted[4]) == 'o', converted[5]);
  } else {
    layer = piton_dump_add_layer(self, reference != NULL ? reference[1] : stem, "");
    layer->time = reference != NULL ? g_ascii_strtoull(reference[3], NULL, 10) : 0;
    tensor = piton_dump_add_tensor(layer, TRUE, reference != NULL ? reference[2] : "0");
  }
  tensor->path = g_strdup(path);
  if (!piton_npy_read_shape(path, &tensor->shape, &error))
    tensor->problem = g_strdup(error->message);
}

static gboolean add_file(PitonDump *self, const char *path, const char *name, GError **error) {
  if (self->kind == PITON_DUMP_MSPROBE)
    return piton_dump_read_msprobe(self, path, error);
  if (self->kind == PITON_DUMP_MINDSPORE)
    return piton_dump_read_mindspore(self, path, error);
  (self->kind == PITON_DUMP_CANN ? add_cann : add_npy)(self, path, name);
  return TRUE;
}

static gboolean belongs(const PitonDump *self, const char *name) {
  if (self->kind == PITON_DUMP_CANN)
    return is_cann_file(self->path, name);
  if (self->kind == PITON_DUMP_NPY)
    return has_suffix(name, "npy");
  return g_ascii_strcasecmp(name,
                            self->kind == PITON_DUMP_MSPROBE ? MSPROBE_FILE : MINDSPORE_FILE) == 0;
}

static int compare_times(gconstpointer a, gconstpointer b) {
  guint64 first = (*(PitonDumpLayer *const *)a)->time;
  guint64 second = (*(PitonDumpLayer *const *)b)->time;

  return (first > second) - (first < second);
}

static gboolean add_folder(PitonDump *self, GError **error) {
  g_autoptr(GPtrArray) names = list_names(self->path, error);
  g_autoptr(GHashTable) mapping = read_mapping(self->path);

  if (names == NULL)
    return FALSE;
  find_kind(self->path, names, &self->kind);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *path = g_build_filename(self->path, names->pdata[i], NULL);
    const char *full = g_hash_table_lookup(mapping, names->pdata[i]);

    if (belongs(self, names->pdata[i]) &&
        !add_file(self, path, full != NULL ? full : names->pdata[i], error))
      return FALSE;
  }
  g_ptr_array_sort(self->layers, compare_times);
  return TRUE;
}

PitonDump *piton_dump_open(const char *path, GError **error) {
  g_autoptr(PitonDump) self = g_new0(PitonDump, 1);
  g_autofree char *name = g_path_get_basename(path);

  self->path = g_strdup(path);
  self->layers = g_ptr_array_new();
  self->kind = has_suffix(name, "json")  ? PITON_DUMP_MSPROBE
               : has_suffix(name, "csv") ? PITON_DUMP_MINDSPORE
               : has_suffix(name, "npy") ? PITON_DUMP_NPY
                                         : PITON_DUMP_CANN;
  if (g_file_test(path, G_FILE_TEST_IS_DIR) ? !add_folder(self, error)
                                            : !add_file(self, path, name, error))
    return NULL;
  if (self->layers->len == 0) {
    piton_error_set(error, PITON_ERROR_INVALID, _("The dump %s has no layers"), path);
    return NULL;
  }
  self->is_ordered =
      self->kind >= PITON_DUMP_MSPROBE ||
      compare_times(self->layers->pdata, self->layers->pdata + self->layers->len - 1) < 0;
  return g_steal_pointer(&self);
}
