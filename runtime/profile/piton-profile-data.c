#include "runtime/profile/piton-profile-data.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/profile/piton-rank-private.h"
#include "runtime/profile/piton-recorder.h"

#define SUFFIXES(...) ((const char *const[]){__VA_ARGS__, NULL})

static gboolean is_empty(const PitonRank *rank) {
  guint count = rank->tasks->len + rank->steps->len + rank->calls->len + rank->collectives->len +
                rank->links->len + rank->memory->len;

  for (guint i = 0; i < rank->files->len; i++)
    count += g_array_index(rank->files, PitonRankFile, i).rows;
  return count == 0;
}

static gboolean read_file(PitonRank *rank, PitonRankFile *file, GCancellable *cancellable,
                          GError **error) {
  g_autofree char *name = g_path_get_basename(file->path);

  if (file->kind == PITON_RANK_FILE_DATABASE)
    return piton_rank_read_database(rank, file, cancellable, error);
  if (file->kind == PITON_RANK_FILE_COMMUNICATION)
    return piton_rank_read_communication(rank, file, error);
  /* That one says less about the same tasks. */
  if (strstr(name, "task_time") != NULL && rank->n_rows > 0 &&
      strstr(g_array_index(rank->files, PitonRankFile, 0).path, "task_time") == NULL)
    return TRUE;
  return file->kind != PITON_RANK_FILE_TABLE ||
         piton_rank_read_table(rank, file, cancellable, error);
}

/* The first file is the operator table, if there is one. Without any other, much can be shown. */
static gboolean read_tables(PitonRank *rank, const PitonProgress *progress, double done,
                            double share, GCancellable *cancellable, GError **error) {
  for (guint i = 0; i < rank->files->len; i++) {
    PitonRankFile *file = &g_array_index(rank->files, PitonRankFile, i);
    g_autofree char *name = g_filename_display_basename(file->path);
    g_autoptr(GError) failure = NULL;

    if (file->kind < PITON_RANK_FILE_TRACE)
      piton_progress_update(progress, done + share * i / rank->files->len, _("Reading %s"), name);
    if (read_file(rank, file, cancellable, &failure))
      continue;
    if (i == 0 || g_cancellable_is_cancelled(cancellable)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    piton_rank_add_note(rank, _("A file could not be read to its end: %s"), failure->message);
  }
  return TRUE;
}

static gboolean read_rank(PitonRank *rank, gboolean keeps_trace, const PitonProgress *progress,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(PitonTrace) trace = NULL;

  if (rank->tasks->len == 0 && piton_rank_has_trace(rank)) {
    trace = piton_rank_read_timeline(rank, progress, cancellable, error);
    if (trace == NULL)
      return FALSE;
    piton_rank_take_from_trace(rank, trace);
    rank->trace = keeps_trace ? piton_trace_ref(trace) : NULL;
  } else if (is_empty(rank)) {
    return piton_fail(error, PITON_ERROR_INVALID, _("%s holds no measurements"),
                      g_array_index(rank->files, PitonRankFile, 0).path);
  }
  piton_rank_finish(rank);
  return TRUE;
}

static GPtrArray *list_one_file(PitonProfileData *self) {
  GPtrArray *ranks = g_ptr_array_new_with_free_func((GDestroyNotify)piton_rank_unref);
  g_autofree char *folder = g_path_get_dirname(self->path);
  g_autofree char *home = piton_rank_dup_home(folder);
  PitonRank *rank = piton_rank_new(home);
  PitonRankFile file = {piton_texts_keep(rank->texts, self->path), PITON_RANK_FILE_TRACE};

  if (piton_file_has_suffix(self->path, SUFFIXES("csv", "tsv", "txt")))
    file.kind = PITON_RANK_FILE_TABLE;
  else if (piton_file_has_suffix(self->path, SUFFIXES("db", "sqlite")))
    file.kind = PITON_RANK_FILE_DATABASE;
  else
    piton_rank_classify(self->path, &file.kind);
  if (!g_str_equal(home, folder) || piton_profile_data_is_folder_name(home))
    self->whole = g_steal_pointer(&home);
  rank->name = piton_rank_intern(rank, self->path);
  g_array_append_val(rank->files, file);
  g_ptr_array_add(ranks, rank);
  return ranks;
}

static int compare_ids(gconstpointer a, gconstpointer b) {
  int first = (*(PitonRank *const *)a)->id, second = (*(PitonRank *const *)b)->id;

  return (first > second) - (first < second);
}

static void number_ranks(PitonProfileData *self) {
  g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
  gsize length = strlen(self->path);

  self->is_one_job = TRUE;
  for (guint i = 0; i < self->ranks->len; i++) {
    PitonRank *rank = self->ranks->pdata[i];
    const char *base = strrchr(rank->name, '/');

    self->is_one_job &= rank->id >= 0 && g_hash_table_add(ids, GINT_TO_POINTER(rank->id));
    if (g_str_has_prefix(rank->name, self->path) && rank->name[length] == '/')
      rank->name += length + 1;
    else if (base != NULL)
      rank->name = base + 1;
  }
  if (self->is_one_job)
    g_ptr_array_sort(self->ranks, compare_ids);
  for (guint i = 0; !self->is_one_job && i < self->ranks->len; i++)
    ((PitonRank *)self->ranks->pdata[i])->id = (int)i;
}

static gboolean read_ranks(PitonProfileData *self, GPtrArray *found, const PitonProgress *progress,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(GError) failure = NULL;

  for (guint i = 0; i < found->len && !g_cancellable_is_cancelled(cancellable); i++) {
    PitonRank *rank = found->pdata[i];

    g_clear_error(&failure);
    piton_rank_read_info(rank);
    if (read_tables(rank, progress, (double)i / found->len, 1.0 / found->len, cancellable,
                    &failure) &&
        read_rank(rank, self->ranks->len == 0, progress, cancellable, &failure))
      g_ptr_array_add(self->ranks, piton_rank_ref(rank));
    else
      g_ptr_array_add(self->notes, g_strdup_printf(_("A rank was left out: %s"), failure->message));
  }
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (self->ranks->len == 0)
    g_propagate_error(error, g_steal_pointer(&failure));
  return self->ranks->len > 0;
}

PitonProfileData *piton_profile_data_read(const char *path, const PitonProgress *progress,
                                          GCancellable *cancellable, GError **error) {
  g_autoptr(PitonProfileData) self = g_atomic_rc_box_new0(PitonProfileData);
  g_autoptr(GPtrArray) found = NULL;

  self->path = g_canonicalize_filename(path, NULL);
  self->ranks = g_ptr_array_new_with_free_func((GDestroyNotify)piton_rank_unref);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  if (access(self->path, R_OK) != 0) {
    piton_error_set_errno(error, errno, _("Cannot open %s"), path);
    return NULL;
  }
  found = g_file_test(self->path, G_FILE_TEST_IS_DIR)
              ? piton_rank_find_all(self->path, cancellable, error)
              : list_one_file(self);
  if (found == NULL || !read_ranks(self, found, progress, cancellable, error))
    return NULL;
  number_ranks(self);
  return g_steal_pointer(&self);
}

static void clear_profile(gpointer data) {
  PitonProfileData *self = data;

  g_free(self->path);
  g_free(self->whole);
  g_ptr_array_unref(self->ranks);
  g_ptr_array_unref(self->notes);
}

PitonProfileData *piton_profile_data_ref(PitonProfileData *self) {
  return g_atomic_rc_box_acquire(self);
}

void piton_profile_data_unref(PitonProfileData *self) {
  g_atomic_rc_box_release_full(self, clear_profile);
}

PitonRank *piton_profile_data_find_rank(const PitonProfileData *self, int id) {
  for (guint i = 0; i < self->ranks->len; i++)
    if (((PitonRank *)self->ranks->pdata[i])->id == id)
      return self->ranks->pdata[i];
  return NULL;
}

gboolean piton_profile_data_is_file_name(const char *path) {
  PitonRankFileKind kind;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);

  if (!piton_rank_classify(path, &kind))
    return FALSE;
  /* Any project may have files of these names, and HCCL's rank table is hccl.json. */
  return !(g_str_has_prefix(name, "communication") || g_str_has_prefix(name, "analysis") ||
           g_str_has_prefix(name, "hccl")) ||
         piton_profile_data_is_folder_name(folder) || g_str_has_suffix(folder, "/timeline");
}

gboolean piton_profile_data_is_folder_name(const char *path) {
  g_autofree char *name = g_path_get_basename(path);

  return g_str_has_prefix(name, "PROF_") || g_str_has_suffix(name, "_ascend_pt") ||
         g_str_has_suffix(name, "_ascend_ms") || g_str_equal(name, "ASCEND_PROFILER_OUTPUT") ||
         g_str_equal(name, "mindstudio_profiler_output");
}

gboolean piton_profile_data_is_folder(const char *path) {
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  gboolean has_profile = FALSE;
  const char *name;

  if (piton_profile_data_is_folder_name(path))
    return TRUE;
  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
    if (piton_profile_data_is_folder_name(name) || piton_profile_data_is_file_name(name))
      has_profile = TRUE;
    else if (*name != '.' && !g_str_has_prefix(name, "profiler_") &&
             !g_str_equal(name, PITON_RECORDER_INFO))
      return FALSE;
  }
  return has_profile;
}
