#include "remote/sync/piton-host-files.h"

#include <gio/gio.h>
#include <unistd.h>

#include "remote/ssh/piton-master.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"

#define MAX_LISTED 20000
#define HASH_DIGITS 64
#define BLOCK_SIZE 65536
#define CLEANUP_TIMEOUT_S 20

/* The last is how tar tells of it. */
static const char full_disk[] = "No space left on device|quota exceeded|: Wrote only [0-9]+ of";

/* sha256sum marks a line whose name it has escaped with a backslash. */
static const char hash_script[] = "cd \"$1\" || exit; xargs -0r sha256sum 2>/dev/null; :";

static const char list_script[] = "cd \"$1\" && ls -d ./. >/dev/null && printf '%s\\0' \"$PWD\" && "
                                  "find . -mindepth 1 -maxdepth 1 -printf '%y%Y %s %T@ %f\\0'";

void piton_host_files_explain(const PitonTarget *target, const char *action, const char *errors,
                              gboolean is_full, GError **error) {
  const PitonHost *host = piton_target_get_host(target);

  if (!piton_master_answers(host)) {
    piton_host_error_set(error, PITON_HOST_ERROR_LINK, NULL, _("%s: the connection was lost"),
                         host->name);
    return;
  }
  if (!is_full && !g_regex_match_simple(full_disk, errors, G_REGEX_RAW, 0)) {
    piton_host_error_set(error, PITON_HOST_ERROR_FOLDER, errors, "%s: %s", host->name, action);
    return;
  }
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, _("%s: %s: the disk is full"), host->name,
              action);
}

PitonCapture *piton_host_files_run(const PitonTarget *target, const char *script,
                                   const char *folder, const char *argument, const GString *input,
                                   const char *action, GError **error) {
  g_autoptr(GBytes) bytes = input != NULL ? g_bytes_new_static(input->str, input->len) : NULL;
  g_autofree char *whole = g_strconcat("export LC_ALL=C CDPATH=; ", script, NULL);
  g_autoptr(PitonCapture) capture =
      piton_target_run_script(target, whole, (const char *const[]){folder, argument, NULL},
                              &(PitonCall){.depth = PITON_DEPTH_ACCOUNT, .input = bytes}, error);

  if (capture == NULL || capture->status == 0)
    return g_steal_pointer(&capture);
  piton_host_files_explain(target, action, capture->errors->str, FALSE, error);
  return NULL;
}

void piton_host_files_remove(const PitonTarget *target, const char *folder) {
  PitonCall call = {PITON_DEPTH_ACCOUNT, .timeout_s = CLEANUP_TIMEOUT_S, .is_cleanup = TRUE};
  PitonCapture *capture = piton_target_run_script(target, "rm -rf \"$1\"",
                                                  (const char *const[]){folder, NULL}, &call, NULL);

  g_clear_pointer(&capture, piton_capture_free);
}

void piton_host_files_add_name(GString *names, const char *path) {
  g_string_append_len(g_string_append(names, "./"), path, (gssize)strlen(path) + 1);
}

char *piton_host_files_next_record(const GString *text, gsize *offset) {
  char *record = text->str + *offset;
  const char *end = memchr(record, '\0', text->len - *offset);

  if (end == NULL)
    return NULL;
  *offset += end - record + 1;
  return record;
}

GHashTable *piton_host_files_hash(const PitonTarget *target, const char *folder,
                                  const GString *names, GError **error) {
  g_autoptr(GHashTable) hashes =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  g_autoptr(PitonCapture) capture = NULL;
  g_auto(GStrv) lines = NULL;

  if (names->len == 0)
    return g_steal_pointer(&hashes);
  capture = piton_host_files_run(target, hash_script, folder, NULL, names,
                                 _("cannot compare the files"), error);
  if (capture == NULL)
    return NULL;
  lines = g_strsplit(capture->output->str, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++) {
    g_autofree char *line = *lines[i] == '\\' ? g_strcompress(lines[i] + 1) : g_strdup(lines[i]);

    if (strlen(line) > HASH_DIGITS + strlen("  ./"))
      g_hash_table_insert(hashes, g_strdup(line + HASH_DIGITS + strlen("  ./")),
                          g_strndup(line, HASH_DIGITS));
  }
  return g_steal_pointer(&hashes);
}

gboolean piton_host_files_has_hash(const char *path, const char *hash) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  guchar block[BLOCK_SIZE];
  gsize size = 0;
  int fd = hash != NULL ? piton_file_open(path, &size, NULL) : -1;
  gssize count;

  if (fd < 0)
    return FALSE;
  while ((count = read(fd, block, sizeof block)) > 0)
    g_checksum_update(checksum, block, count);
  close(fd);
  return count == 0 && g_str_equal(g_checksum_get_string(checksum), hash);
}

char *piton_host_files_dup_path(const char *folder, const char *typed) {
  if (g_str_equal(typed, "~") || g_str_has_prefix(typed, "~/"))
    return g_strconcat(".", typed + 1, NULL);
  return *typed == '/' ? g_strdup(typed) : g_build_filename(folder, typed, NULL);
}

static int compare_listed(gconstpointer a, gconstpointer b) {
  char *const *first = *(char *const *const *)a;
  char *const *second = *(char *const *const *)b;
  int order = (second[0][1] == 'd') - (first[0][1] == 'd');

  return order != 0 ? order : strcmp(first[3], second[3]);
}

/* `fields` are its own type with that of what it leads to, its size, its time and its name. */
static void add_listed(cJSON *files, const char *typed, char *const *fields) {
  cJSON *file = piton_json_append_object(files);
  g_autofree char *path =
      g_build_filename(*typed == '\0' && *fields[3] == '~' ? "." : typed, fields[3], NULL);

  cJSON_AddStringToObject(file, "name", fields[3]);
  cJSON_AddStringToObject(file, "path", path);
  cJSON_AddStringToObject(file, "type",
                          fields[0][1] == 'd'   ? "folder"
                          : fields[0][1] == 'f' ? "file"
                                                : "other");
  cJSON_AddBoolToObject(file, "is_link", fields[0][0] == 'l');
  cJSON_AddNumberToObject(file, "size", (double)g_ascii_strtoull(fields[1], NULL, 10));
  cJSON_AddNumberToObject(file, "modified", (double)g_ascii_strtoll(fields[2], NULL, 10));
}

gboolean piton_host_files_list(const PitonTarget *target, const char *folder, const char *typed,
                               cJSON *result, GError **error) {
  g_autofree char *path = piton_host_files_dup_path(folder, typed);
  g_autofree char *action = g_strdup_printf(_("cannot list %s"), path);
  g_autoptr(PitonCapture) capture =
      piton_host_files_run(target, list_script, path, NULL, NULL, action, error);
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  gsize offset = 0;
  const char *record;
  cJSON *files;

  if (capture == NULL)
    return FALSE;
  record = piton_host_files_next_record(capture->output, &offset);
  cJSON_AddStringToObject(result, "folder", record != NULL ? record : path);
  while ((record = piton_host_files_next_record(capture->output, &offset)) != NULL) {
    g_auto(GStrv) fields = g_strsplit(record, " ", 4);

    if (g_strv_length(fields) == 4 && strlen(fields[0]) == 2 && strchr(fields[3], '/') == NULL)
      g_ptr_array_add(rows, g_steal_pointer(&fields));
  }
  g_ptr_array_sort(rows, compare_listed);
  files = cJSON_AddArrayToObject(result, "files");
  for (guint i = 0; i < MIN(rows->len, MAX_LISTED); i++)
    add_listed(files, typed, rows->pdata[i]);
  cJSON_AddBoolToObject(result, "truncated", rows->len > MAX_LISTED);
  return TRUE;
}
