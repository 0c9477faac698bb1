#include <sys/stat.h>

#include "remote/sync/piton-host-files.h"
#include "remote/sync/piton-sync-private.h"
#include "remote/target/piton-interrupt.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-lock.h"

#define STRINGS_BLOCK 65536

static void sync_clear(PitonSync *self) {
  g_hash_table_unref(self->by_path);
  g_ptr_array_unref(self->files);
  g_string_chunk_free(self->strings);
  g_free(self->record_path);
  g_free(self->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PitonSync, sync_clear)

PitonSyncFile *piton_sync_get_file(PitonSync *self, const char *path) {
  PitonSyncFile *file = g_hash_table_lookup(self->by_path, path);

  if (file != NULL)
    return file;
  file = g_new(PitonSyncFile, 1);
  *file = (PitonSyncFile){g_string_chunk_insert(self->strings, path), {"", ""}, {"", ""}, {"", ""}};
  g_ptr_array_add(self->files, file);
  g_hash_table_insert(self->by_path, (gpointer)file->path, file);
  return file;
}

static int compare_files(gconstpointer a, gconstpointer b) {
  return strcmp((*(PitonSyncFile *const *)a)->path, (*(PitonSyncFile *const *)b)->path);
}

static const PitonSyncFile *find_parent(const PitonSync *self, const PitonSyncFile *file) {
  g_autofree char *path = g_path_get_dirname(file->path);

  return g_hash_table_lookup(self->by_path, path);
}

/* Only the project's own names are asked about, however much the jobs have written there. */
static gboolean look_at_host(PitonSync *self, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GHashTable) stamps = NULL;

  for (guint i = 0; i < self->files->len; i++)
    piton_host_files_add_name(names, ((PitonSyncFile *)self->files->pdata[i])->path);
  stamps = piton_sync_stat(self, names, error);
  for (guint i = 0; stamps != NULL && i < self->files->len; i++) {
    PitonSyncFile *file = self->files->pdata[i];
    const PitonSyncFile *parent = find_parent(self, file);
    const char *stamp = g_hash_table_lookup(stamps, file->path);

    file->is_blocked = parent != NULL && *parent->now.host != 'd';
    if (stamp != NULL && !file->is_blocked)
      file->now.host = stamp;
    if (*file->pending.host != '\0' && g_str_equal(file->now.host, file->pending.host))
      file->sent = file->pending;
    self->record_is_stale |= *file->pending.host != '\0';
    file->pending = (PitonStamps){"", ""};
  }
  return stamps != NULL;
}

static gboolean is_ours(const PitonSyncFile *file) {
  return g_str_equal(file->now.host, file->sent.host);
}

static void remember(PitonSync *self, PitonSyncFile *file, PitonStamps stamps) {
  file->sent = stamps;
  self->record_is_stale = TRUE;
}

static gboolean may_be_equal(const PitonSyncFile *file) {
  return *file->now.local == 'f' && *file->now.host == 'f' && !is_ours(file) &&
         g_ascii_strtoull(file->now.host + 1, NULL, 10) == file->size;
}

/* A file that came another way, such as over a disk that several hosts share, is no conflict. */
static gboolean adopt_equal_files(PitonSync *self, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  g_autoptr(GHashTable) hashes = NULL;

  for (guint i = 0; i < self->files->len; i++)
    if (may_be_equal(self->files->pdata[i]))
      piton_host_files_add_name(names, ((PitonSyncFile *)self->files->pdata[i])->path);
  hashes = piton_host_files_hash(self->target, self->folder, names, error);
  for (guint i = 0; hashes != NULL && names->len > 0 && i < self->files->len; i++) {
    PitonSyncFile *file = self->files->pdata[i];
    g_autofree char *path = g_build_filename(self->project, file->path, NULL);

    if (piton_host_files_has_hash(path, g_hash_table_lookup(hashes, file->path)))
      remember(self, file, file->now);
  }
  return hashes != NULL;
}

/* One that is only ignored now stays on the host, which may be where it is needed. */
static PitonSyncAction decide_for_absent(PitonSync *self, PitonSyncFile *file) {
  g_autofree char *path = g_build_filename(self->project, file->path, NULL);
  struct stat info;

  if (*file->now.host != '\0' && is_ours(file))
    return lstat(path, &info) == 0 ? PITON_SYNC_NOTHING : PITON_SYNC_REMOVE;
  remember(self, file, (PitonStamps){"", ""});
  return *file->now.host != '\0' ? PITON_SYNC_KEPT : PITON_SYNC_NOTHING;
}

static PitonSyncAction decide(PitonSync *self, PitonSyncFile *file, PitonSyncPolicy policy) {
  const PitonSyncFile *parent = file->is_blocked ? find_parent(self, file) : NULL;
  gboolean has_changed;

  if (*file->now.local == '\0')
    return decide_for_absent(self, file);
  if (parent != NULL && parent->action != PITON_SYNC_ADD && parent->action != PITON_SYNC_UPDATE)
    return PITON_SYNC_NOTHING;
  if (*file->now.host == '\0')
    return PITON_SYNC_ADD;
  if (*file->now.local == 'd' && *file->now.host == 'd' && !is_ours(file))
    remember(self, file, file->now);
  has_changed = !g_str_equal(file->now.local, file->sent.local);
  if (is_ours(file))
    return has_changed ? PITON_SYNC_UPDATE : PITON_SYNC_NOTHING;
  if (policy == PITON_SYNC_OVERWRITE)
    return PITON_SYNC_UPDATE;
  if (has_changed && policy == PITON_SYNC_ASK)
    return PITON_SYNC_CONFLICT;
  if (has_changed)
    remember(self, file, (PitonStamps){file->now.local, ""});
  return PITON_SYNC_KEPT;
}

static gboolean plan(PitonSync *self, PitonSyncPolicy policy, GError **error) {
  piton_progress_update(self->progress, -1, _("Comparing the project with %s"),
                        piton_target_get_host(self->target)->name);
  piton_sync_record_read(self);
  if (!piton_sync_scan(self, error))
    return FALSE;
  g_ptr_array_sort(self->files, compare_files);
  if (!look_at_host(self, error) || !adopt_equal_files(self, error))
    return FALSE;
  for (guint i = 0; i < self->files->len; i++) {
    PitonSyncFile *file = self->files->pdata[i];

    file->action = decide(self, file, policy);
  }
  return TRUE;
}

static PitonLock *lock_record(const PitonSync *self, GError **error) {
  g_autofree char *folder = g_path_get_dirname(self->record_path);
  g_autofree char *path = g_strconcat(self->record_path, ".lock", NULL);
  PitonLock *lock;

  if (!piton_file_make_folder(folder, error))
    return NULL;
  lock = piton_lock_try(path);
  if (lock != NULL)
    return lock;
  piton_progress_update(self->progress, -1, _("Waiting for another sync of this project"));
  lock = piton_lock_take_unless(path, piton_interrupt_get_signal);
  if (lock == NULL)
    piton_error_set(error, PITON_ERROR_FAILED, _("Stopped"));
  return lock;
}

gboolean piton_sync_run(const PitonTarget *target, const char *project,
                        const PitonSyncOptions *options, const PitonProgress *progress,
                        cJSON *result, GError **error) {
  const PitonHost *host = piton_target_get_host(target);
  PitonSyncOptions chosen = options != NULL ? *options : (PitonSyncOptions){0};
  g_autoptr(cJSON) unwanted = cJSON_CreateObject();
  cJSON *summary = result != NULL ? result : unwanted;
  g_auto(PitonSync) self = {target,
                            project,
                            piton_host_dup_project_folder(host, project),
                            .progress = progress,
                            .strings = g_string_chunk_new(STRINGS_BLOCK),
                            .files = g_ptr_array_new_with_free_func(g_free),
                            .by_path = g_hash_table_new(piton_hash_text, g_str_equal)};
  g_autoptr(PitonLock) lock = NULL;

  self.record_path = piton_sync_record_dup_path(host, self.folder);
  lock = lock_record(&self, error);
  if (lock == NULL || !plan(&self, chosen.policy, error))
    return FALSE;
  cJSON_AddBoolToObject(summary, "preview", chosen.is_preview);
  piton_sync_describe(&self, summary);
  return chosen.is_preview ||
         (piton_sync_check_conflicts(&self, error) && piton_sync_apply(&self, summary, error));
}
