#include "project/tune/piton-tuning.h"

#include "project/config/piton-project.h"
#include "project/python/piton-environment.h"
#include "remote/ssh/piton-host-error.h"
#include "remote/target/piton-interrupt.h"
#include "remote/target/piton-process.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-paths.h"

#define EVENT_MARK '\x1e'
#define KEPT_OUTPUT_BYTES 4096

typedef struct {
  const PitonProgress *progress;
  cJSON *result;
  GString *line;
  GString *output;  /* the end of what was no event */
  GHashTable *jobs; /* the ids of the trials that are training */
  char *failure;
} Listener;

gboolean piton_tuning_is_configuration(const cJSON *configuration) {
  g_auto(GStrv) command = piton_json_dup_strv(configuration, "command");

  return g_strv_equal((const char *const *)command, (const char *const[]){"piton", "tune", NULL});
}

static void hear_trial(Listener *self, const cJSON *trial) {
  const char *job = piton_json_get_string(trial, "job", "");
  g_autofree char *accuracy = piton_tuning_dup_accuracy(trial);
  g_autofree char *latency = piton_tuning_dup_latency(trial);

  if (g_str_equal(piton_json_get_string(trial, "state", ""), "running")) {
    g_hash_table_add(self->jobs, g_strdup(job));
    return;
  }
  g_hash_table_remove(self->jobs, job);
  piton_progress_note(self->progress, _("Trial %.0f (%s): %s, accuracy %s, estimated at %s"),
                      piton_json_get_number(trial, "number", 0),
                      piton_json_get_string(trial, "title", ""),
                      piton_tuning_get_state_title(trial), accuracy, latency);
}

static void hear_line(Listener *self, const char *line) {
  g_autoptr(cJSON) event = *line == EVENT_MARK ? piton_json_parse(line + 1, NULL, NULL) : NULL;
  const char *kind = piton_json_get_string(event, "event", "");
  const cJSON *member = cJSON_GetArrayItem(piton_json_get(event, "result"), 0);

  if (event == NULL && *line != '\0') {
    g_string_append_printf(self->output, "%s\n", line);
    if (self->output->len > KEPT_OUTPUT_BYTES)
      g_string_erase(self->output, 0, (gssize)(self->output->len - KEPT_OUTPUT_BYTES));
  } else if (g_str_equal(kind, "failure")) {
    g_free(self->failure);
    self->failure = g_strdup(piton_json_get_string(event, "message", ""));
  } else if (g_str_equal(kind, "result")) {
    for (; member != NULL; member = member->next)
      piton_json_set(self->result, member->string, cJSON_Duplicate(member, TRUE));
  } else if (event != NULL) {
    piton_progress_send(self->progress, event);
    if (g_str_equal(kind, "trial"))
      hear_trial(self, event);
  }
}

static void hear(const char *data, gsize size, gpointer user_data) {
  Listener *self = user_data;

  for (gsize i = 0; i < size; i++) {
    if (data[i] == '\n') {
      hear_line(self, self->line->str);
      g_string_truncate(self->line, 0);
    } else if (data[i] != '\r') {
      g_string_append_c(self->line, data[i]);
    }
  }
}

static PitonCommand *new_command(const char *project, const char *python, const cJSON *given) {
  g_autofree char *folder = piton_paths_dup_tune();
  g_autofree char *script = g_build_filename(folder, "tune.py", NULL);
  g_autofree char *program = piton_paths_dup_program("piton");
  g_autoptr(cJSON) settings = cJSON_Duplicate(given, TRUE);
  g_autofree char *text = NULL;
  PitonCommand *command;

  cJSON_AddStringToObject(settings, "program", program);
  cJSON_AddStringToObject(settings, "locales", bindtextdomain(GETTEXT_PACKAGE, NULL));
  text = piton_json_print(settings, FALSE);
  command = piton_command_new((const char *const[]){python, "-B", script, text, NULL}, project);
  piton_environment_activate(command, python);
  return command;
}

/* A job on a host outlives the process that started it. */
static void stop_job(gpointer id, gpointer value, gpointer unused) {
  g_autofree char *program = piton_paths_dup_program("piton");

  g_spawn_sync(NULL, (char *[]){program, "job", "stop", id, NULL}, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
               NULL, NULL, NULL, NULL, NULL, NULL);
}

static gboolean check_end(const Listener *listener, const char *python, GError **error) {
  g_autoptr(GString) message = g_string_new(NULL);

  if (piton_interrupt_get_signal() != 0)
    return piton_fail(error, PITON_ERROR_FAILED, _("Stopped. Search again to go on from here"));
  if (listener->failure != NULL)
    return piton_fail(error, PITON_ERROR_FAILED, "%s", listener->failure);
  if (cJSON_IsObject(piton_json_get(listener->result, "best")))
    return TRUE;
  g_string_printf(message, _("%s ended before the search had a winner"), python);
  piton_host_error_append_output(message, listener->output->str);
  return piton_fail(error, PITON_ERROR_FAILED, "%s", message->str);
}

/* A configuration that is there already keeps the user's changes, but for the chip. */
static gboolean save_winner(const char *folder, const cJSON *result, GError **error) {
  static const char fresh[] =
      "{\"name\": \"" PITON_TUNING_WINNER "\", \"kind\": \"model\","
      " \"model\": \"exported/model.onnx\", \"convert\": {\"precision_mode\": \"force_fp16\"},"
      " \"infer\": {\"input\": [\"exported/pictures\"], \"labels\": \"exported/labels.txt\","
      " \"top\": 3, \"resize\": \"stretch\", \"normalize\": \"imagenet\"}}";
  g_autoptr(PitonProject) project = piton_project_load(folder, NULL, error);
  g_autoptr(cJSON) changes = NULL;
  gboolean is_new;

  if (project == NULL)
    return FALSE;
  is_new = piton_project_find_configuration(project, PITON_TUNING_WINNER, NULL) == NULL;
  changes = piton_json_parse(is_new ? fresh : "{\"convert\": {}}", NULL, NULL);
  cJSON_AddStringToObject(piton_json_get(changes, "convert"), "soc_version",
                          piton_json_get_string(result, "soc_version", ""));
  return piton_project_save_configuration(folder, is_new ? NULL : PITON_TUNING_WINNER, changes,
                                          error) &&
         (!is_new || piton_project_set_default_configuration(folder, PITON_TUNING_WINNER, error));
}

gboolean piton_tuning_run(const char *project, const cJSON *settings, const PitonProgress *progress,
                          cJSON *result, GError **error) {
  g_autofree char *python = piton_environment_dup_python(project, TRUE);
  g_autoptr(GString) line = g_string_new(NULL);
  g_autoptr(GString) output = g_string_new(NULL);
  g_autoptr(GHashTable) jobs = piton_texts_new();
  g_autoptr(PitonCommand) command = NULL;
  Listener listener = {progress, result, line, output, jobs, NULL};
  PitonProcessSink sink = {hear, &listener};
  int wait_status = 0;
  gboolean has_winner;

  if (python == NULL)
    return piton_fail(error, PITON_ERROR_MISSING,
                      _("A search needs Python, and there is no python3 on PATH. Install it, or "
                        "choose an interpreter with \"piton python use\""));
  command = new_command(project, python, settings);
  piton_interrupt_defer();
  has_winner =
      piton_process_run(command, &sink, &wait_status, error) && check_end(&listener, python, error);
  g_free(listener.failure);
  g_hash_table_foreach(jobs, stop_job, NULL);
  return has_winner && save_winner(project, result, error);
}
