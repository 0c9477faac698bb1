/* Which files make a profile, and which of them belong to one rank. */
#include "runtime/profile/piton-rank-private.h"

#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-order.h"

#define MAX_DEPTH 6
#define MAX_ENTRIES 200000
#define STAMP_DIGITS 14

/* In the order of reading. A name may go on with numbers, as in op_summary_slice_0_2026….csv. */
static const struct {
  const char *stem, *suffix;
  PitonRankFileKind kind;
} names[] = {
    {"kernel_details", ".csv", PITON_RANK_FILE_TABLE},
    {"op_summary", ".csv", PITON_RANK_FILE_TABLE},
    {"op_statistic", ".csv", PITON_RANK_FILE_TABLE},
    {"api_statistic", ".csv", PITON_RANK_FILE_TABLE},
    {"step_trace_time", ".csv", PITON_RANK_FILE_TABLE},
    {"step_trace", ".csv", PITON_RANK_FILE_TABLE},
    {"operator_details", ".csv", PITON_RANK_FILE_TABLE},
    {"memory_record", ".csv", PITON_RANK_FILE_TABLE},
    {"operator_memory", ".csv", PITON_RANK_FILE_TABLE},
    {"npu_module_mem", ".csv", PITON_RANK_FILE_TABLE},
    {"l2_cache", ".csv", PITON_RANK_FILE_TABLE},
    {"communication", ".json", PITON_RANK_FILE_COMMUNICATION},
    {"communication_matrix", ".json", PITON_RANK_FILE_COMMUNICATION},
    {"ascend_pytorch_profiler", ".db", PITON_RANK_FILE_DATABASE},
    {"ascend_mindspore_profiler", ".db", PITON_RANK_FILE_DATABASE},
    {"msprof", ".db", PITON_RANK_FILE_DATABASE},
    {"analysis", ".db", PITON_RANK_FILE_DATABASE},
    {"task_time", ".csv", PITON_RANK_FILE_TABLE},
    {"trace_view", ".json", PITON_RANK_FILE_TRACE},
    {"msprof", ".json", PITON_RANK_FILE_TRACE},
    {"trace", ".json", PITON_RANK_FILE_TRACE},
    {"ascend_timeline_display", ".json", PITON_RANK_FILE_TRACE},
    {"task_time", ".json", PITON_RANK_FILE_TRACE_PART},
    {"hccl", ".json", PITON_RANK_FILE_TRACE_PART},
    {"step_trace", ".json", PITON_RANK_FILE_TRACE_PART},
    {"", ".trace.json", PITON_RANK_FILE_TRACE},
};

typedef struct {
  GPtrArray *ranks;
  GHashTable *by_key;
  guint n_entries;
  char *raw; /* a folder that holds only what the profiler has yet to export */
  GCancellable *cancellable;
} Search;

/* The place in `names`, or -1. */
static int find_name(const char *path) {
  const char *base = strrchr(path, '/');
  g_autofree char *name = g_ascii_strdown(base != NULL ? base + 1 : path, -1);

  if (g_str_has_suffix(name, ".json.gz"))
    name[strlen(name) - 3] = '\0';
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *rest;

    if (!g_str_has_prefix(name, names[i].stem) || !g_str_has_suffix(name, names[i].suffix))
      continue;
    rest = name + strlen(names[i].stem);
    rest += strspn(rest, "_0123456789");
    rest += g_str_has_prefix(rest, "slice") ? strspn(rest, "slice_0123456789") : 0;
    if (*names[i].stem == '\0' || g_str_equal(rest, names[i].suffix))
      return (int)i;
  }
  return -1;
}

gboolean piton_rank_classify(const char *name, PitonRankFileKind *kind) {
  int place = find_name(name);

  if (place >= 0)
    *kind = names[place].kind;
  return place >= 0;
}

char *piton_rank_dup_home(const char *folder) {
  static const char *const inner[] = {"ASCEND_PROFILER_OUTPUT", "mindstudio_profiler_output",
                                      "summary", "timeline", NULL};
  g_autofree char *name = g_path_get_basename(folder);

  return g_strv_contains(inner, name) ? g_path_get_dirname(folder) : g_strdup(folder);
}

/* Whether two names differ only in their time: each export adds a new set of files. */
static gboolean is_export_of(const char *a, const char *b) {
  const char *suffix = strrchr(a, '.');
  gsize stem = (gsize)(suffix - a);

  return stem > STAMP_DIGITS && strlen(a) == strlen(b) && g_str_equal(suffix, b + stem) &&
         strspn(suffix - STAMP_DIGITS, "0123456789") == STAMP_DIGITS &&
         strncmp(a, b, stem - STAMP_DIGITS) == 0;
}

static void add_file(Search *self, const char *folder, const char *path, int place) {
  g_autofree char *home = piton_rank_dup_home(folder);
  /* These lie side by side, one for each rank. */
  gboolean is_own_rank = *names[place].stem == '\0' || strstr(names[place].stem, "display") != NULL;
  const char *key = is_own_rank ? path : home;
  PitonRank *rank = g_hash_table_lookup(self->by_key, key);
  PitonRankFile file = {.kind = names[place].kind};

  if (rank == NULL) {
    rank = piton_rank_new(home);
    rank->name = piton_rank_intern(rank, key);
    if (is_own_rank && *names[place].stem != '\0')
      rank->id = (int)MIN(g_ascii_strtoull(strrchr(path, '_') + 1, NULL, 10), G_MAXINT);
    g_ptr_array_add(self->ranks, rank);
    g_hash_table_insert(self->by_key, g_strdup(key), rank);
  }
  file.path = piton_texts_keep(rank->texts, path);
  if (rank->files->len > 0 &&
      is_export_of(path, g_array_index(rank->files, PitonRankFile, rank->files->len - 1).path))
    g_array_set_size(rank->files, rank->files->len - 1);
  g_array_append_val(rank->files, file);
}

static GPtrArray *list_folder(Search *self, const char *folder) {
  GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL && self->n_entries++ < MAX_ENTRIES)
    if (*name != '.')
      g_ptr_array_add(entries, g_strdup(name));
  g_ptr_array_sort(entries, piton_order_strings);
  return entries;
}

static void search_folder(Search *self, const char *folder, int depth) {
  static const char *const raw[] = {"FRAMEWORK", "host", "data", "sqlite", NULL};
  g_autoptr(GPtrArray) entries = list_folder(self, folder);
  gboolean is_frameworks =
      g_ptr_array_find_with_equal_func(entries, "ASCEND_PROFILER_OUTPUT", g_str_equal, NULL);
  gboolean is_recorded = strstr(folder, "PROF_") != NULL || strstr(folder, "_ascend_") != NULL;

  for (guint i = 0; i < entries->len && !g_cancellable_is_cancelled(self->cancellable); i++) {
    const char *name = entries->pdata[i];
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int place = find_name(name);

    if (place >= 0) {
      add_file(self, folder, path, place);
    } else if (is_recorded && depth < MAX_DEPTH && g_strv_contains(raw, name)) {
      if (self->raw == NULL && *name != 'd' && *name != 's')
        self->raw = g_strdup(folder);
    } else if (depth < MAX_DEPTH && !(is_frameworks && g_str_has_prefix(name, "PROF_")) &&
               g_file_test(path, G_FILE_TEST_IS_DIR) &&
               (depth == 0 || !g_file_test(path, G_FILE_TEST_IS_SYMLINK))) {
      if (self->raw == NULL && is_recorded && g_str_has_prefix(name, "device_"))
        self->raw = g_strdup(folder);
      search_folder(self, path, depth + 1);
    }
  }
}

static int compare_files(gconstpointer a, gconstpointer b) {
  return find_name(((const PitonRankFile *)a)->path) - find_name(((const PitonRankFile *)b)->path);
}

static gboolean explain_nothing(const Search *self, const char *folder, GError **error) {
  if (self->raw == NULL)
    return piton_fail(error, PITON_ERROR_MISSING,
                      _("There is no profile in %s. Choose a PROF_… folder of msprof, an "
                        "…_ascend_pt folder of torch_npu, or one trace, table or database"),
                      folder);
  if (strstr(self->raw, "_ascend_pt") != NULL)
    return piton_fail(error, PITON_ERROR_MISSING,
                      _("%s holds only raw data. Give it to torch_npu.profiler.profiler.analyse() "
                        "on a machine that has CANN"),
                      self->raw);
  return piton_fail(error, PITON_ERROR_MISSING,
                    _("%s holds only raw data. Run \"msprof --export=on --output=FOLDER\" on a "
                      "machine that has CANN"),
                    self->raw);
}

GPtrArray *piton_rank_find_all(const char *folder, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func((GDestroyNotify)piton_rank_unref);
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  Search search = {ranks, by_key, .cancellable = cancellable};
  gboolean is_found;

  search_folder(&search, folder, 0);
  for (guint i = 0; i < ranks->len; i++)
    g_array_sort(((PitonRank *)ranks->pdata[i])->files, compare_files);
  is_found = !g_cancellable_set_error_if_cancelled(cancellable, error) &&
             (search.n_entries <= MAX_ENTRIES ||
              piton_fail(error, PITON_ERROR_LIMIT,
                         _("%s holds more than %d files. Choose the profile's own folder"), folder,
                         MAX_ENTRIES)) &&
             (ranks->len > 0 || explain_nothing(&search, folder, error));
  g_free(search.raw);
  return is_found ? g_steal_pointer(&ranks) : NULL;
}
