#include "remote/sync/piton-transfer.h"

#include "remote/ssh/piton-pipes.h"
#include "remote/sync/piton-host-files.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-paths.h"

#define PROGRESS_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)

/* Both tools print how many bytes are done, at the start of a line. */
#define TAR_PROGRESS                                                                               \
  "--checkpoint=200 '--checkpoint-action=exec=echo $((TAR_CHECKPOINT * 10240)) >&3'"
#define TAR_CREATE "tar -c -f - --null --no-unquote --no-recursion --hard-dereference"
#define TAR_EXTRACT "tar -x -f - --no-same-owner --warning=no-timestamp"

/* $1 is the folder here, $2 an option of tar, and the rest runs a command in the host's folder. */
static const char tar_send_script[] = "cd \"$1\" || exit; links=$2; shift 2; exec 3>&1; "
                                      "{ " TAR_CREATE " $links " TAR_PROGRESS
                                      " -T -; [ $? -le 1 ] || kill $$; } | \"$@\" " TAR_EXTRACT;
static const char tar_receive_script[] =
    "cd \"$1\" || exit; links=$2; shift 2; exec 3>&1; "
    "{ \"$@\" " TAR_CREATE " $links -T -; [ $? -le 1 ] || kill $$; } | " TAR_EXTRACT
    " " TAR_PROGRESS;

static const char enter_script[] = "export LC_ALL=C CDPATH=; cd \"$1\" && shift && exec \"$@\"";

static const char prepare_script[] =
    "[ -z \"$2\" ] || mkdir -p \"$1\" || exit; rsync --version >/dev/null 2>&1 && echo rsync; :";

typedef struct {
  const PitonTransfer *transfer;
  gboolean sends;
  GString *line;
  gint64 shown_us;
} Meter;

static void show_progress(Meter *self, guint64 done) {
  const PitonTransfer *transfer = self->transfer;
  const char *host = piton_target_get_host(transfer->target)->name;
  g_autofree char *size = g_format_size(transfer->size);

  self->shown_us = g_get_monotonic_time();
  piton_progress_update(transfer->progress, MIN((double)done / (double)MAX(transfer->size, 1), 1),
                        self->sends ? _("Sending %s to %s") : _("Fetching %s from %s"), size, host);
}

static gboolean read_progress(const char *data, gsize size, gpointer user_data) {
  Meter *self = user_data;

  for (gsize i = 0; i < size; i++) {
    guint64 done;

    if (data[i] != '\r' && data[i] != '\n') {
      g_string_append_c(self->line, data[i]);
      continue;
    }
    done = g_ascii_strtoull(self->line->str, NULL, 10);
    if (done > 0 && g_get_monotonic_time() - self->shown_us > PROGRESS_INTERVAL_US)
      show_progress(self, done);
    g_string_truncate(self->line, 0);
  }
  return TRUE;
}

/* Words that run the words after them in the host's folder, through the container and the user. */
static GStrv dup_way_in(const PitonTransfer *self) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *piton = piton_paths_dup_program("piton");

  g_strv_builder_add_many(words, piton, "host", "shell", piton_target_get_host(self->target)->name,
                          "--plain", "--", "sh", "-c", enter_script, "sh", self->remote, NULL);
  return g_strv_builder_end(words);
}

/* rsync splits its -e by rules of its own, in which a quote is doubled. */
static char *join_for_rsync(char *const *words) {
  GString *line = g_string_new(NULL);

  for (; *words != NULL; words++) {
    g_autoptr(GString) word = g_string_new(*words);

    g_string_replace(word, "'", "''", 0);
    g_string_append_printf(line, "%s'%s'", line->len > 0 ? " " : "", word->str);
  }
  return g_string_free(line, FALSE);
}

/* rsync puts the name of its host before its command, where "env" does no harm. Its own check of
 * times sees only whole seconds. */
static void add_rsync(const PitonTransfer *self, gboolean sends, GStrvBuilder *argv) {
  g_auto(GStrv) way_in = dup_way_in(self);
  g_autofree char *shell = join_for_rsync(way_in);
  g_autofree char *local = g_strconcat(self->local, "/", NULL);

  g_strv_builder_add_many(argv, "rsync", "--times", "--perms", "--ignore-times", "--partial",
                          "--from0", "--files-from=-", "--no-implied-dirs", "--blocking-io",
                          "--info=progress2", "--no-human-readable", "--outbuf=N", "-e", shell,
                          NULL);
  if (self->is_update)
    g_strv_builder_add_many(argv, "--links", "--copy-dest=..", NULL);
  else
    g_strv_builder_add_many(argv, "--copy-links", "--chmod=u+rw,ug-s", NULL);
  g_strv_builder_add_many(argv, sends ? local : "env:.", sends ? "env:." : local, NULL);
}

static void add_tar(const PitonTransfer *self, gboolean sends, GStrvBuilder *argv) {
  g_auto(GStrv) way_in = dup_way_in(self);

  g_strv_builder_add_many(argv, "sh", "-c", sends ? tar_send_script : tar_receive_script, "sh",
                          self->local, self->is_update ? "" : "--dereference", NULL);
  g_strv_builder_addv(argv, (const char **)way_in);
}

/* A receiving rsync that finds the disk full may end the link before it has said why. */
static gboolean lacks_room(const PitonTransfer *self) {
  g_autoptr(PitonCapture) capture = piton_host_files_run(
      self->target, "stat -f -c '%a %S' -- \"$1\"", self->remote, "", NULL, "", NULL);
  char *end = NULL;
  double blocks = capture != NULL ? g_ascii_strtod(capture->output->str, &end) : 0;
  double block_size = capture != NULL ? g_ascii_strtod(end, NULL) : 0;

  return block_size > 0 && blocks * block_size < (double)self->size;
}

static gboolean transfer(PitonTransfer *self, gboolean sends, const char *action, GError **error) {
  g_autofree char *rsync = g_find_program_in_path("rsync");
  g_autoptr(PitonCapture) prepared = piton_host_files_run(
      self->target, prepare_script, self->remote, sends ? "make" : "", NULL, action, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autoptr(GBytes) names = g_bytes_new_static(self->names->str, self->names->len);
  g_autoptr(GString) line = g_string_new(NULL);
  Meter meter = {self, sends, line};
  g_autoptr(PitonCapture) capture = NULL;
  g_auto(GStrv) argv = NULL;

  if (prepared == NULL)
    return FALSE;
  self->method = rsync != NULL && prepared->output->len > 0 ? "rsync" : "tar";
  g_strv_builder_add_many(builder, "env", "LC_ALL=C", "TAR_OPTIONS=", NULL);
  (g_str_equal(self->method, "rsync") ? add_rsync : add_tar)(self, sends, builder);
  argv = g_strv_builder_end(builder);
  show_progress(&meter, 0);
  capture = piton_pipes_run(
      (const char *const *)argv,
      &(PitonCall){.input = names, .write = read_progress, .user_data = &meter}, NULL, error);
  if (capture == NULL)
    return FALSE;
  if (capture->status != 0) {
    gboolean is_full = sends && g_str_equal(self->method, "rsync") && lacks_room(self);

    piton_host_files_explain(self->target, action, capture->errors->str, is_full, error);
    return FALSE;
  }
  show_progress(&meter, MAX(self->size, 1));
  return TRUE;
}

gboolean piton_transfer_send(PitonTransfer *self, GError **error) {
  g_autofree char *size = g_format_size(self->size);
  g_autofree char *action = g_strdup_printf(_("cannot send %s"), size);

  return transfer(self, TRUE, action, error);
}

gboolean piton_transfer_receive(PitonTransfer *self, GError **error) {
  g_autofree char *size = g_format_size(self->size);
  g_autofree char *action = g_strdup_printf(_("cannot fetch %s to this machine"), size);

  return transfer(self, FALSE, action, error);
}
