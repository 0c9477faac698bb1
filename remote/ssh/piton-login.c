#include "remote/ssh/piton-login.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "remote/ssh/piton-host-error.h"
#include "remote/ssh/piton-keyring.h"
#include "remote/ssh/piton-prompt.h"
#include "remote/ssh/piton-socket.h"
#include "remote/target/piton-interrupt.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-paths.h"

#define ASKPASS_VARIABLE "PITON_ASKPASS_SOCKET"
/* ssh's ConnectTimeout would also run while the user types a jump host's password. */
#define PATIENCE_S 20
#define PATIENCE_AFTER_PROMPT_S 90 /* for a second factor on a telephone */
#define POLL_MS 10

typedef struct {
  const PitonHost *host;
  PitonLoginMode mode;
  int listener;
  GHashTable *asked; /* the prompts so far */
  GHashTable *kept;  /* from a prompt to the password that is to be remembered for it */
  gint64 deadline;
} Login;

void piton_login_serve_as_askpass(int argc, char **argv) {
  const char *path = g_getenv(ASKPASS_VARIABLE);
  g_autoptr(cJSON) request = NULL;
  g_autoptr(cJSON) reply = NULL;
  const char *answer;
  int fd;

  if (path == NULL || argc != 2)
    return;
  request = cJSON_CreateObject();
  cJSON_AddStringToObject(request, "text", argv[1]);
  cJSON_AddBoolToObject(request, "is_notice",
                        g_strcmp0(g_getenv("SSH_ASKPASS_PROMPT"), "none") == 0);
  fd = piton_socket_connect(path);
  reply = fd >= 0 && piton_socket_send(fd, request) ? piton_socket_receive(fd) : NULL;
  answer = piton_json_get_string(reply, "answer", NULL);
  _exit(answer != NULL && dprintf(STDOUT_FILENO, "%s\n", answer) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static char *find_answer(Login *self, const char *text, GError **error) {
  PitonPrompt prompt = {self->host->name, text, piton_prompt_classify(text),
                        .is_repeated = !g_hash_table_add(self->asked, g_strdup(text))};
  gboolean is_password = prompt.kind == PITON_PROMPT_PASSWORD;
  gboolean remember = self->mode == PITON_LOGIN_REMEMBER;
  char *answer = NULL;

  if (is_password && !prompt.is_repeated)
    answer = piton_keyring_look_up(self->host->name, text);
  else if (is_password)
    /* Trying a stale password again and again would lock the account. */
    piton_keyring_forget(self->host->name, text);
  if (answer != NULL)
    return answer;
  prompt.can_remember = is_password && piton_keyring_is_available();
  answer = piton_prompt_ask(&prompt, &remember, error);
  g_hash_table_remove(self->kept, text);
  if (answer != NULL && is_password && remember)
    g_hash_table_insert(self->kept, g_strdup(text), g_strdup(answer));
  return answer;
}

/* On failure the askpass is left waiting: ssh would take its end for an empty password. */
static gboolean serve_prompt(Login *self, int fd, GError **error) {
  g_autoptr(cJSON) request = piton_socket_receive(fd);
  g_autoptr(cJSON) reply = cJSON_CreateObject();
  const char *text = piton_json_get_string(request, "text", NULL);

  if (text != NULL && !piton_json_get_boolean(request, "is_notice", FALSE)) {
    g_autofree char *answer = find_answer(self, text, error);

    if (answer == NULL)
      return FALSE;
    cJSON_AddStringToObject(reply, "answer", answer);
  }
  piton_socket_send(fd, reply);
  self->deadline = g_get_monotonic_time() + PATIENCE_AFTER_PROMPT_S * G_TIME_SPAN_SECOND;
  return TRUE;
}

static gboolean check_patience(const Login *self, GError **error) {
  if (piton_interrupt_get_signal() != 0)
    return piton_fail(error, PITON_ERROR_FAILED, _("Stopped"));
  return g_get_monotonic_time() < self->deadline ||
         piton_host_fail(error, PITON_HOST_ERROR_CONNECT, NULL,
                         _("%s: cannot connect: %s does not answer. Check the address, the port "
                           "and any VPN"),
                         self->host->name, self->host->destination);
}

static gboolean attend(Login *self, GPid pid, int *status, GError **error) {
  while (waitpid(pid, status, WNOHANG) == 0) {
    int fd = poll(&(struct pollfd){self->listener, POLLIN}, 1, POLL_MS) > 0
                 ? accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)
                 : -1;
    gboolean goes_on = fd >= 0 ? serve_prompt(self, fd, error) : check_patience(self, error);

    if (!goes_on) {
      kill(-pid, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    }
    if (fd >= 0)
      close(fd);
    if (!goes_on)
      return FALSE;
  }
  return TRUE;
}

static void leave_terminal(gpointer unused) {
  setsid();
}

/* Errors go to a file, since the master and a jump host's ssh hold them open for good. */
static gboolean spawn(const char *const *argv, const char *socket_path, const char *log_path,
                      GPid *pid, GError **error) {
  g_autofree char *askpass = piton_paths_dup_program("piton");
  g_autofree char *ssh = g_find_program_in_path(argv[0]);
  g_auto(GStrv) variables = g_get_environ();
  gboolean started;
  int log;

  if (ssh == NULL)
    return piton_fail(error, PITON_ERROR_FAILED,
                      _("There is no ssh on PATH. Install OpenSSH's client"));
  unlink(log_path);
  log = open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (log < 0)
    return piton_fail_errno(error, errno, _("Cannot write %s"), log_path);
  variables = g_environ_setenv(variables, "SSH_ASKPASS", askpass, TRUE);
  variables = g_environ_setenv(variables, "SSH_ASKPASS_REQUIRE", "force", TRUE);
  variables = g_environ_setenv(variables, ASKPASS_VARIABLE, socket_path, TRUE);
  started = g_spawn_async_with_fds("/", (char **)argv, variables,
                                   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                       G_SPAWN_STDOUT_TO_DEV_NULL,
                                   leave_terminal, NULL, pid, -1, -1, log, error);
  close(log);
  return started;
}

static char *dup_lines_with(const char *log, const char *pattern) {
  g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
  GString *found = g_string_new(NULL);

  for (guint i = 0; lines[i] != NULL; i++)
    if (g_regex_match_simple(pattern, lines[i], G_REGEX_RAW, 0))
      g_string_append_printf(found, "%s\n", lines[i]);
  return g_string_free(found, FALSE);
}

/* ssh's messages are never translated. */
static gboolean check_log(const PitonHost *host, int status, const char *log, GError **error) {
  g_autofree char *key = dup_lines_with(log, "^Offending|^Host key for|ssh-keygen -f");
  g_autofree char *cause = dup_lines_with(log, "^(?!kex_exchange|.*UNKNOWN port 65535)");
  gboolean passed_jump = strstr(log, "forwarding failed") != NULL;

  /* Also where the user's configuration would let ssh go on. */
  if (strstr(log, "HOST IDENTIFICATION HAS CHANGED") != NULL)
    return piton_host_fail(error, PITON_HOST_ERROR_HOST_KEY, key,
                           _("%s: the host key has changed, so Piton does not connect. If the "
                             "machine was reinstalled, remove the old key with \"ssh-keygen -R\""),
                           host->name);
  if (status == 0)
    return TRUE;
  if (strstr(log, "Host key verification failed") != NULL)
    return piton_host_fail(error, PITON_HOST_ERROR_HOST_KEY, cause,
                           _("%s: the host key was not accepted"), host->name);
  if (strstr(log, "Permission denied (") != NULL || strstr(log, "authentication failures") != NULL)
    return piton_host_fail(error, PITON_HOST_ERROR_LOGIN, cause,
                           _("%s: the login was refused. Check the user name, and the password or "
                             "key"),
                           host->name);
  if (passed_jump)
    return piton_host_fail(error, PITON_HOST_ERROR_CONNECT, cause,
                           _("%s: cannot connect to %s from the jump host"), host->name,
                           host->destination);
  if (host->jump != NULL && strstr(log, "ssh: ") != NULL)
    return piton_host_fail(error, PITON_HOST_ERROR_JUMP, cause,
                           _("%s: cannot connect to the jump host %s"), host->name, host->jump);
  return piton_host_fail(error, PITON_HOST_ERROR_CONNECT, *g_strstrip(cause) != '\0' ? cause : log,
                         _("%s: cannot connect to %s"), host->name, host->destination);
}

static gboolean remember_passwords(const Login *self, GError **error) {
  GHashTableIter iter;
  gpointer prompt;
  gpointer password;

  g_hash_table_iter_init(&iter, self->kept);
  while (g_hash_table_iter_next(&iter, &prompt, &password))
    if (!piton_keyring_store(self->host->name, prompt, password, error))
      return FALSE;
  return TRUE;
}

gboolean piton_login_run(const PitonHost *host, const char *const *argv, const char *base,
                         PitonLoginMode mode, GError **error) {
  g_autoptr(GHashTable) asked = piton_texts_new();
  g_autoptr(GHashTable) kept = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  g_autofree char *socket_path = g_strconcat(base, ".ask", NULL);
  g_autofree char *log_path = g_strconcat(base, ".log", NULL);
  g_autofree char *log = NULL;
  g_autoptr(GError) not_kept = NULL;
  Login self = {host,  mode, piton_socket_listen(socket_path, error),
                asked, kept, g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND};
  int status = 0;
  gboolean ended;
  GPid pid = 0;

  if (self.listener < 0)
    return FALSE;
  ended = spawn(argv, socket_path, log_path, &pid, error) && attend(&self, pid, &status, error);
  close(self.listener);
  unlink(socket_path);
  if (!ended || !g_file_get_contents(log_path, &log, NULL, error) ||
      !check_log(host, status, log, error))
    return FALSE;
  if (mode == PITON_LOGIN_REMEMBER)
    return remember_passwords(&self, error);
  /* The window's tick is no reason to fail the run that needed the login. */
  if (!remember_passwords(&self, &not_kept))
    piton_prompt_report_not_kept(host->name, not_kept);
  return TRUE;
}
