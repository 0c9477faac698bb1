#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remote/sync/piton-host-files.h"
#include "remote/sync/piton-ignore.h"
#include "remote/sync/piton-sync-private.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-staging.h"

#define MAX_FILES 2000000
#define STAMP_SIZE 128

static const char *const never_sent[] = {
    ".", "..", ".git", ".hg", ".svn", "__pycache__", NULL,
};

/* xargs ends with 123 when some names are not there. The first stat shows that it is GNU's. */
static const char stat_script[] =
    "[ -e \"$1\" ] || exit 0; cd \"$1\" && stat --printf= . || exit; "
    "xargs -0r stat --printf='%f %s %.9Y %n\\0' 2>/dev/null; status=$?; "
    "[ $status = 0 ] || [ $status = 123 ]";

typedef struct {
  PitonSync *sync;
  PitonIgnore *ignore;
  GString *path;
  gsize root_length; /* with a slash */
} Walk;

static gboolean walk_folder(Walk *self, GError **error);

/* An environment holds this machine's programs, which a board of another kind cannot run. */
static gboolean is_environment(const char *folder) {
  g_autofree char *venv = g_build_filename(folder, "pyvenv.cfg", NULL);
  g_autofree char *conda = g_build_filename(folder, "conda-meta", NULL);

  return access(venv, F_OK) == 0 || access(conda, F_OK) == 0;
}

static void add_file(Walk *self, const struct stat *info) {
  PitonSyncFile *file = piton_sync_get_file(self->sync, self->path->str + self->root_length);
  char stamp[STAMP_SIZE];

  if (S_ISDIR(info->st_mode)) {
    file->now.local = "d";
    return;
  }
  /* The time of change also shows an edit whose author put the time of modification back. */
  g_snprintf(stamp, sizeof stamp, "%c%lx %lx.%lx %lx", S_ISLNK(info->st_mode) ? 'l' : 'f',
             (long)info->st_size, (long)info->st_ctim.tv_sec, info->st_ctim.tv_nsec,
             (long)info->st_mtim.tv_sec);
  file->now.local = g_string_chunk_insert(self->sync->strings, stamp);
  file->size = info->st_size;
}

/* The toolkit's atc makes these. On a host, the name belongs to the device's model. */
static gboolean stands_for_device_model(const char *path) {
  g_autofree char *target = g_file_read_link(path, NULL);

  return target != NULL && g_str_has_suffix(path, ".om") && g_str_has_suffix(target, ".sim.om");
}

static gboolean visit(Walk *self, DIR *folder, const char *name, GError **error) {
  struct stat info;
  gboolean is_folder;

  if (fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) != 0)
    return errno == ENOENT || piton_fail_errno(error, errno, _("Cannot read %s"), self->path->str);
  is_folder = S_ISDIR(info.st_mode);
  if (!(is_folder || S_ISREG(info.st_mode) || S_ISLNK(info.st_mode)) ||
      piton_ignore_matches(self->ignore, self->path->str, is_folder) ||
      (is_folder && is_environment(self->path->str)) ||
      (S_ISLNK(info.st_mode) && stands_for_device_model(self->path->str)))
    return TRUE;
  if (self->sync->files->len >= MAX_FILES)
    return piton_fail(error, PITON_ERROR_LIMIT,
                      _("%s holds over 2 million files, which is the limit of a sync. Name its "
                        "data in .gitignore"),
                      self->sync->project);
  add_file(self, &info);
  return !is_folder || walk_folder(self, error);
}

static gboolean walk_folder(Walk *self, GError **error) {
  guint n_rules = piton_ignore_count(self->ignore);
  gsize length = self->path->len;
  DIR *folder = opendir(self->path->str);
  const struct dirent *found;
  gboolean sound;

  if (folder == NULL)
    return piton_fail_errno(error, errno, _("Cannot read %s"), self->path->str);
  sound = piton_ignore_read(self->ignore, self->path->str, ".gitignore", error) &&
          piton_ignore_read(self->ignore, self->path->str, ".pitonignore", error);
  while (sound && (found = readdir(folder)) != NULL) {
    if (g_strv_contains(never_sent, found->d_name) || piton_staging_is_name(found->d_name))
      continue;
    g_string_append(g_string_append_c(self->path, '/'), found->d_name);
    sound = visit(self, folder, found->d_name, error);
    g_string_truncate(self->path, length);
  }
  closedir(folder);
  piton_ignore_truncate(self->ignore, n_rules);
  return sound;
}

/* The rules that a repository around `folder` has above it. `*is_inside` says if there is one. */
static gboolean read_outer_rules(PitonIgnore *ignore, const char *folder, gboolean *is_inside,
                                 GError **error) {
  g_autofree char *repository = g_build_filename(folder, ".git", NULL);
  g_autofree char *parent = g_path_get_dirname(folder);

  *is_inside = access(repository, F_OK) == 0;
  if (*is_inside)
    return piton_ignore_read(ignore, folder, ".git/info/exclude", error);
  if (g_str_equal(parent, folder))
    return TRUE;
  if (!read_outer_rules(ignore, parent, is_inside, error) ||
      (*is_inside && !piton_ignore_read(ignore, parent, ".gitignore", error)))
    return FALSE;
  /* A project that the repository ignores, as one for a home folder does, is not part of it. */
  if (piton_ignore_matches(ignore, folder, TRUE)) {
    piton_ignore_truncate(ignore, 0);
    *is_inside = FALSE;
  }
  return TRUE;
}

gboolean piton_sync_scan(PitonSync *self, GError **error) {
  g_autoptr(PitonIgnore) ignore = piton_ignore_new();
  g_autoptr(GString) path = g_string_new(self->project);
  Walk walk = {self, ignore, path, path->len + 1};
  gboolean is_inside = FALSE;

  return read_outer_rules(ignore, self->project, &is_inside, error) && walk_folder(&walk, error);
}

static void add_host_stamp(PitonSync *self, GHashTable *stamps, const char *record) {
  char *stamp = g_string_chunk_insert(self->strings, record);
  char *path = strstr(stamp, " ./");
  char *rest = NULL;
  mode_t mode = (mode_t)g_ascii_strtoull(stamp, &rest, 16);

  if (path == NULL || rest >= path)
    return;
  *path = '\0';
  *rest = (char)(S_ISREG(mode) ? 'f' : S_ISLNK(mode) ? 'l' : 'o');
  g_hash_table_insert(stamps, path + strlen(" ./"), S_ISDIR(mode) ? (gpointer) "d" : rest);
}

GHashTable *piton_sync_stat(PitonSync *self, const GString *names, GError **error) {
  g_autofree char *action = g_strdup_printf(_("cannot list %s"), self->folder);
  g_autoptr(PitonCapture) capture =
      piton_host_files_run(self->target, stat_script, self->folder, NULL, names, action, error);
  GHashTable *stamps;
  const char *record;
  gsize offset = 0;

  if (capture == NULL)
    return NULL;
  stamps = g_hash_table_new(piton_hash_text, g_str_equal);
  while ((record = piton_host_files_next_record(capture->output, &offset)) != NULL)
    add_host_stamp(self, stamps, record);
  return stamps;
}
