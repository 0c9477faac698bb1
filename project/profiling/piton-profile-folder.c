#include "project/profiling/piton-profile-folder.h"

#include "remote/target/piton-shell.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-text.h"
#include "runtime/profile/piton-profile-data.h"
#include "runtime/profile/piton-profile.h"

#define MAX_NOTE_SIZE (1 << 20)
#define MOST_DROPPED_NAMED 5

/* What collect.sh or the PyTorch hook has left, which is then removed. NULL if it has not. */
static char *take_note(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = piton_text_read(path, MAX_NOTE_SIZE, NULL);

  piton_file_remove_tree(path, NULL);
  return text;
}

static guint to_count(const char *text) {
  return (guint)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXUINT);
}

static gboolean has_entry(const char *folder, const char *prefix) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name(dir)) != NULL)
    if (g_str_has_prefix(name, prefix))
      return TRUE;
  return FALSE;
}

gboolean piton_profile_folder_check(const char *folder, const char *hint,
                                    const PitonProgress *progress, GError **error) {
  g_autofree char *dropped = take_note(folder, "piton-dropped.txt");
  g_autofree char *steps = take_note(folder, "piton-steps.txt");
  g_autofree char *recorded = take_note(folder, "piton-full.txt");
  g_auto(GStrv) names = piton_text_split_lines(dropped != NULL ? dropped : "");
  g_autoptr(GError) problem = NULL;
  g_autoptr(PitonProfileData) data = piton_profile_data_read(folder, progress, NULL, &problem);

  if (recorded != NULL)
    piton_progress_note(progress,
                        _("The recording neared its size cap and ended early. Steps recorded: %u"),
                        to_count(recorded));
  for (guint i = 0; i < MOST_DROPPED_NAMED && names[i] != NULL; i++)
    piton_progress_note(progress, _("%s is left out, to stay within the size cap (--profile_mb)"),
                        names[i]);
  if (data != NULL)
    return TRUE;
  if (dropped != NULL)
    return piton_fail(error, PITON_ERROR_LIMIT,
                      _("The profile is larger than its size cap. Record less, as with "
                        "--profile_steps, or raise --profile_mb"));
  if (steps != NULL)
    return piton_fail(error, PITON_ERROR_FAILED,
                      _("The script ended during the warm-up, so nothing was recorded. Steps that "
                        "it took: %u. Lower --profile_warmup"),
                      to_count(steps));
  if (has_entry(folder, "PROF_")) {
    g_autofree char *quoted = piton_shell_quote(folder);

    return piton_fail(error, PITON_ERROR_FAILED,
                      _("msprof could not export its raw data, as on a board that is its own host. "
                        "On a machine with CANN's toolkit, run msprof --export=on --output=%s"),
                      quoted);
  }
  if (!has_entry(folder, ""))
    return piton_fail(error, PITON_ERROR_FAILED, _("Nothing was recorded. %s"), hint);
  g_propagate_error(error, g_steal_pointer(&problem));
  return FALSE;
}

/* The operators of one .om have distinct names, so each task is one more sample of its name. */
cJSON *piton_profile_folder_summarise_model(const char *folder, GError **error) {
  g_autoptr(PitonProfileData) data = piton_profile_data_read(folder, NULL, NULL, error);
  g_autoptr(GHashTable) positions = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(PitonProfile) profile = NULL;
  const PitonRank *rank;

  if (data == NULL)
    return NULL;
  rank = data->ranks->pdata[0];
  profile = piton_profile_new(g_intern_string(rank->source));
  for (guint i = 0; i < rank->tasks->len; i++) {
    const PitonRankOp *op = piton_rank_get_op(rank, i);

    if (!g_hash_table_contains(positions, op->name))
      g_hash_table_insert(positions, (char *)op->name,
                          GUINT_TO_POINTER(g_hash_table_size(positions)));
    piton_profile_add(profile, GPOINTER_TO_UINT(g_hash_table_lookup(positions, op->name)), op->name,
                      op->type, piton_rank_get_task(rank, i)->duration_ns);
  }
  return piton_profile_summarise(profile);
}

char *piton_profile_folder_new_name(const char *parent, const char *job, GError **error) {
  g_autofree char *all = g_build_filename(parent, "profiles", NULL);
  g_autofree char *ignore = g_build_filename(all, ".gitignore", NULL);
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
  gboolean is_new = !g_file_test(all, G_FILE_TEST_EXISTS);

  if (!piton_file_make_folder(all, error) || (is_new && !piton_file_write(ignore, "*\n", 2, error)))
    return NULL;
  return g_strdup_printf("%s/%s-run%s", all, time, job);
}

gboolean piton_profile_folder_copy(const char *from, const char *to, GError **error) {
  g_autoptr(GDir) dir = g_dir_open(from, 0, error);
  const char *name;

  if (dir == NULL || !piton_file_make_folder(to, error))
    return FALSE;
  while ((name = g_dir_read_name(dir)) != NULL) {
    g_autoptr(GFile) source = g_file_new_build_filename(from, name, NULL);
    g_autoptr(GFile) target = g_file_new_build_filename(to, name, NULL);
    GFileType type = g_file_query_file_type(source, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL);

    if (type == G_FILE_TYPE_DIRECTORY &&
        !piton_profile_folder_copy(g_file_peek_path(source), g_file_peek_path(target), error))
      return FALSE;
    if (type == G_FILE_TYPE_REGULAR &&
        !g_file_copy(source, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, error))
      return FALSE;
  }
  return TRUE;
}
