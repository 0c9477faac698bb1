#include "project/language/piton-language-server.h"

#include "project/language/piton-channel.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

#define MAX_FAILURES 4
#define RESTART_DELAY_MS 100
/* A failure after this long is not held against the next start. */
#define STABLE_TIME ((gint64)120 * G_USEC_PER_SEC)
#define INITIALIZE_ID 0
#define CAPABILITIES                                                                               \
  "{\"textDocument\": {\"hover\": {\"contentFormat\": [\"plaintext\"]},"                           \
  " \"publishDiagnostics\": {\"codeActionsInline\": true}}}"

struct _PitonLanguageServer {
  GObject parent_instance;

  PitonServerKind kind;
  char *folder;
  guint patience_ms;
  GHashTable *texts;    /* GRefStrings by path */
  GHashTable *requests; /* GTasks by id */
  GQueue early;         /* of GTask: asked before the server was ready */
  int serial;           /* for ids and versions alike */

  GSubprocess *process;
  PitonChannel *channel;
  gboolean is_ready;
  PitonColumns columns;
  gint64 started;
  guint failures;
  guint timer; /* the watchdog while it runs, and else the wait for a restart */
  GError *trouble;
};

typedef struct {
  PitonQuestion question;
  char *path;
  int line;
  int column;
  char *name;
  PitonColumns columns;
  GHashTable *texts; /* as the server had them */
  cJSON *result;
} Request;

G_DEFINE_FINAL_TYPE(PitonLanguageServer, piton_language_server, G_TYPE_OBJECT)

static guint problems_signal;
static guint trouble_signal;

static void start(PitonLanguageServer *self);

static GHashTable *new_texts(void) {
  return g_hash_table_new_full(piton_hash_text, g_str_equal, g_free,
                               (GDestroyNotify)g_ref_string_release);
}

static void free_request(gpointer data) {
  Request *request = data;

  g_free(request->path);
  g_free(request->name);
  g_hash_table_unref(request->texts);
  cJSON_Delete(request->result);
  g_free(request);
}

/* Takes `parameters`. A negative id makes a notification. */
static void send_call(PitonLanguageServer *self, int id, const char *method, cJSON *parameters) {
  g_autoptr(cJSON) message = cJSON_CreateObject();

  cJSON_AddStringToObject(message, "jsonrpc", "2.0");
  if (id >= 0)
    cJSON_AddNumberToObject(message, "id", id);
  cJSON_AddStringToObject(message, "method", method);
  cJSON_AddItemToObject(message, "params", parameters);
  piton_channel_send(self->channel, message);
}

static cJSON *new_parameters(const char *path) {
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  cJSON *parameters = cJSON_CreateObject();

  cJSON_AddStringToObject(cJSON_AddObjectToObject(parameters, "textDocument"), "uri", uri);
  return parameters;
}

static void send_text(PitonLanguageServer *self, const char *path, const char *text,
                      gboolean is_new) {
  cJSON *parameters = new_parameters(path);
  cJSON *document = piton_json_get(parameters, "textDocument");

  cJSON_AddNumberToObject(document, "version", ++self->serial);
  if (is_new)
    cJSON_AddStringToObject(document, "languageId", piton_server_kind_get_language(path));
  else
    document = piton_json_append_object(cJSON_AddArrayToObject(parameters, "contentChanges"));
  cJSON_AddItemToObject(document, "text", cJSON_CreateStringReference(text));
  send_call(self, -1, is_new ? "textDocument/didOpen" : "textDocument/didChange", parameters);
}

static void stop(PitonLanguageServer *self, const char *reason) {
  GList *tasks = g_list_concat(g_hash_table_get_values(self->requests), self->early.head);

  g_queue_init(&self->early);
  g_hash_table_remove_all(self->requests);
  g_clear_handle_id(&self->timer, g_source_remove);
  if (self->process != NULL) {
    piton_channel_close(self->channel);
    g_subprocess_force_exit(self->process);
  }
  g_clear_object(&self->channel);
  g_clear_object(&self->process);
  self->is_ready = FALSE;
  for (GList *link = tasks; link != NULL; link = link->next)
    g_task_return_new_error(link->data, G_IO_ERROR, G_IO_ERROR_CLOSED, "%s", reason);
  g_list_free_full(tasks, g_object_unref);
}

static gboolean on_restart_due(gpointer data) {
  PITON_LANGUAGE_SERVER(data)->timer = 0;
  start(data);
  return G_SOURCE_REMOVE;
}

static void recover(PitonLanguageServer *self, const char *reason) {
  g_autofree char *message =
      g_strdup_printf(_("%s has stopped. %s."), piton_server_kind_get_name(self->kind), reason);

  stop(self, message);
  if (g_get_monotonic_time() - self->started > STABLE_TIME)
    self->failures = 0;
  if (++self->failures < MAX_FAILURES) {
    self->timer = g_timeout_add(RESTART_DELAY_MS << self->failures, on_restart_due, self);
    return;
  }
  self->trouble = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, message);
  g_signal_emit(self, trouble_signal, 0);
}

static gboolean on_silence(gpointer data) {
  PITON_LANGUAGE_SERVER(data)->timer = 0;
  recover(data, _("It did not answer"));
  return G_SOURCE_REMOVE;
}

static void watch(PitonLanguageServer *self) {
  if (self->timer == 0 && (!self->is_ready || g_hash_table_size(self->requests) > 0))
    self->timer = g_timeout_add(self->patience_ms, on_silence, self);
}

/* Takes `task`. */
static void send_request(PitonLanguageServer *self, GTask *task) {
  static const char *const methods[] = {"completion",    "signatureHelp", "hover",
                                        "definition",    "references",    "rename",
                                        "documentSymbol"};
  Request *request = g_task_get_task_data(task);
  g_autofree char *method = g_strconcat("textDocument/", methods[request->question], NULL);
  const char *text = g_hash_table_lookup(self->texts, request->path);
  cJSON *parameters = new_parameters(request->path);
  GHashTableIter iter;
  gpointer path;
  gpointer known;

  request->columns = self->columns;
  g_hash_table_iter_init(&iter, self->texts);
  while (g_hash_table_iter_next(&iter, &path, &known))
    g_hash_table_insert(request->texts, g_strdup(path), g_ref_string_acquire(known));
  cJSON_AddItemToObject(
      parameters, "position",
      piton_position_new(text != NULL ? text : "", request->line, request->column, self->columns));
  if (request->question == PITON_ASK_REFERENCES)
    cJSON_AddTrueToObject(cJSON_AddObjectToObject(parameters, "context"), "includeDeclaration");
  if (request->name != NULL)
    cJSON_AddStringToObject(parameters, "newName", request->name);
  g_hash_table_insert(self->requests, GINT_TO_POINTER(++self->serial), task);
  send_call(self, self->serial, method, parameters);
  watch(self);
}

static void become_ready(PitonLanguageServer *self, const cJSON *result) {
  const char *name = piton_json_get_string(piton_json_get(result, "serverInfo"), "name", "");
  GHashTableIter iter;
  gpointer path;
  gpointer text;

  self->is_ready = TRUE;
  self->columns = g_str_equal(name, "pylsp") ? PITON_COLUMNS_CHARACTERS : PITON_COLUMNS_UTF16;
  send_call(self, -1, "initialized", cJSON_CreateObject());
  send_call(self, -1, "workspace/didChangeConfiguration",
            piton_server_kind_new_settings(self->kind, self->folder));
  g_hash_table_iter_init(&iter, self->texts);
  while (g_hash_table_iter_next(&iter, &path, &text))
    send_text(self, path, text, TRUE);
  while (self->early.length > 0)
    send_request(self, g_queue_pop_head(&self->early));
}

static void read_answer(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Request *request = data;
  GError *error = NULL;
  GPtrArray *items = piton_answers_read(request->question, request->result, request->texts,
                                        request->columns, &error);

  if (items != NULL)
    g_task_return_pointer(task, items, (GDestroyNotify)g_ptr_array_unref);
  else
    g_task_return_error(task, error);
}

static void take_answer(PitonLanguageServer *self, int id, const cJSON *message) {
  const cJSON *failure = piton_json_get(message, "error");
  const cJSON *result = piton_json_get(message, "result");
  g_autoptr(GTask) task = g_hash_table_lookup(self->requests, GINT_TO_POINTER(id));

  if (task == NULL && (id != INITIALIZE_ID || self->is_ready || !cJSON_IsObject(result)))
    return;
  g_hash_table_remove(self->requests, GINT_TO_POINTER(id));
  g_clear_handle_id(&self->timer, g_source_remove);
  if (task == NULL) {
    become_ready(self, result);
    return;
  }
  watch(self);
  if (cJSON_IsObject(failure)) {
    g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_FAILED, "%s: %s",
                            piton_server_kind_get_name(self->kind),
                            piton_json_get_string(failure, "message", ""));
  } else if (!g_task_return_error_if_cancelled(task)) {
    ((Request *)g_task_get_task_data(task))->result = cJSON_Duplicate(result, TRUE);
    g_task_run_in_thread(task, read_answer);
  }
}

/* These are imported for what that does: whoever took pyflakes' advice would lose the NPU. */
static void drop_false_alarms(GPtrArray *items) {
  for (guint i = items->len; i-- > 0;)
    if (g_regex_match_simple(
            "^'(torch_npu|torch_npu\\.contrib\\.transfer_to_npu)' imported but unused",
            ((const PitonCodeItem *)items->pdata[i])->label, 0, 0))
      g_ptr_array_remove_index(items, i);
}

static void take_problems(PitonLanguageServer *self, const cJSON *parameters) {
  g_autofree char *path =
      g_filename_from_uri(piton_json_get_string(parameters, "uri", ""), NULL, NULL);
  char *text = path != NULL ? g_hash_table_lookup(self->texts, path) : NULL;
  g_autoptr(GPtrArray) items = NULL;

  if (text == NULL)
    return;
  items = piton_answers_read_problems(piton_json_get(parameters, "diagnostics"), path, text,
                                      self->columns);
  drop_false_alarms(items);
  g_signal_emit(self, problems_signal, 0, path, items);
}

static void on_message(PitonLanguageServer *self, const cJSON *message) {
  const char *method = piton_json_get_string(message, "method", NULL);
  const cJSON *id = piton_json_get(message, "id");
  g_autoptr(cJSON) reply = NULL;

  if (method == NULL) {
    take_answer(self, cJSON_IsNumber(id) ? id->valueint : -1, message);
  } else if (id != NULL) {
    /* The server may wait for a reply, though it has been promised nothing. */
    reply = cJSON_Parse("{\"jsonrpc\": \"2.0\", \"result\": null}");
    cJSON_AddItemToObject(reply, "id", cJSON_Duplicate(id, TRUE));
    piton_channel_send(self->channel, reply);
  } else if (g_str_equal(method, "textDocument/publishDiagnostics")) {
    take_problems(self, piton_json_get(message, "params"));
  }
}

static void on_closed(PitonLanguageServer *self, const GError *error) {
  recover(self, error->message);
}

static void start(PitonLanguageServer *self) {
  g_autofree char *root = g_filename_to_uri(self->folder, NULL, NULL);
  g_autoptr(GIOStream) stream = NULL;
  cJSON *parameters;

  g_clear_error(&self->trouble);
  self->started = g_get_monotonic_time();
  self->process = piton_server_kind_spawn(self->kind, self->folder, &stream, &self->trouble);
  if (self->process == NULL) {
    stop(self, self->trouble->message);
  } else {
    self->channel = piton_channel_new(stream);
    g_signal_connect_swapped(self->channel, "message", G_CALLBACK(on_message), self);
    g_signal_connect_swapped(self->channel, "closed", G_CALLBACK(on_closed), self);
    parameters = cJSON_CreateObject();
    cJSON_AddNumberToObject(parameters, "processId", getpid());
    cJSON_AddStringToObject(parameters, "rootUri", root);
    cJSON_AddItemToObject(parameters, "capabilities", cJSON_Parse(CAPABILITIES));
    send_call(self, INITIALIZE_ID, "initialize", parameters);
    watch(self);
  }
  g_signal_emit(self, trouble_signal, 0);
}

static void piton_language_server_dispose(GObject *object) {
  stop(PITON_LANGUAGE_SERVER(object), _("The project was closed"));
  G_OBJECT_CLASS(piton_language_server_parent_class)->dispose(object);
}

static void piton_language_server_finalize(GObject *object) {
  PitonLanguageServer *self = PITON_LANGUAGE_SERVER(object);

  g_free(self->folder);
  g_hash_table_unref(self->texts);
  g_hash_table_unref(self->requests);
  g_clear_error(&self->trouble);
  G_OBJECT_CLASS(piton_language_server_parent_class)->finalize(object);
}

static void piton_language_server_class_init(PitonLanguageServerClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = piton_language_server_dispose;
  G_OBJECT_CLASS(klass)->finalize = piton_language_server_finalize;
  problems_signal = g_signal_new("problems", PITON_TYPE_LANGUAGE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_PTR_ARRAY);
  trouble_signal = g_signal_new("trouble-changed", PITON_TYPE_LANGUAGE_SERVER, G_SIGNAL_RUN_LAST, 0,
                                NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void piton_language_server_init(PitonLanguageServer *self) {
  self->texts = new_texts();
  self->requests = g_hash_table_new(NULL, NULL);
}

PitonLanguageServer *piton_language_server_new(PitonServerKind kind, const char *folder,
                                               guint patience_ms) {
  PitonLanguageServer *self = g_object_new(PITON_TYPE_LANGUAGE_SERVER, NULL);

  self->kind = kind;
  self->folder = g_strdup(folder);
  self->patience_ms = patience_ms;
  return self;
}

const GError *piton_language_server_get_trouble(PitonLanguageServer *self) {
  return self->trouble;
}

void piton_language_server_restart(PitonLanguageServer *self) {
  stop(self, _("The language server was restarted"));
  self->failures = 0;
  start(self);
}

void piton_language_server_set_text(PitonLanguageServer *self, const char *path, char *text) {
  gboolean is_new;

  if (text == NULL) {
    if (g_hash_table_remove(self->texts, path) && self->is_ready)
      send_call(self, -1, "textDocument/didClose", new_parameters(path));
    return;
  }
  is_new = g_hash_table_insert(self->texts, g_strdup(path), g_ref_string_acquire(text));
  if (self->is_ready)
    send_text(self, path, text, is_new);
  else if (self->started == 0)
    start(self);
}

void piton_language_server_ask(PitonLanguageServer *self, PitonQuestion question, const char *path,
                               int line, int column, const char *name, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data) {
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, user_data);
  Request request = {question, g_strdup(path), line, column, g_strdup(name), .texts = new_texts()};

  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  if (self->trouble != NULL)
    g_task_return_error(task, g_error_copy(self->trouble));
  else if (self->is_ready)
    send_request(self, g_steal_pointer(&task));
  else
    g_queue_push_tail(&self->early, g_steal_pointer(&task));
}

GPtrArray *piton_language_server_ask_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
