#include "remote/target/piton-command.h"

#include <errno.h>
#include <unistd.h>

#include "remote/target/piton-shell.h"
#include "runtime/base/piton-error.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

PitonCommand *piton_command_new(const char *const *argv, const char *folder) {
  PitonCommand *self = g_new0(PitonCommand, 1);

  self->argv = argv != NULL ? g_strdupv((GStrv)argv) : g_new0(char *, 1);
  self->folder = folder != NULL ? g_canonicalize_filename(folder, NULL) : NULL;
  self->variables = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void piton_command_free(PitonCommand *self) {
  g_ptr_array_unref(self->variables);
  g_strfreev(self->argv);
  g_free(self->folder);
  g_free(self);
}

static gboolean has_name(gconstpointer variable, gconstpointer name) {
  gsize length = strlen(name);

  return strcspn(variable, "=") == length && strncmp(variable, name, length) == 0;
}

static const char *get_value(const char *variable) {
  const char *equals = strchr(variable, '=');

  return equals != NULL ? equals + 1 : NULL;
}

void piton_command_setenv(PitonCommand *self, const char *name, const char *value) {
  char *variable;
  guint index = 0;

  g_return_if_fail(*name != '\0' && strchr(name, '=') == NULL);

  variable = value != NULL ? g_strconcat(name, "=", value, NULL) : g_strdup(name);
  if (g_ptr_array_find_with_equal_func(self->variables, name, has_name, &index))
    g_ptr_array_remove_index(self->variables, index);
  g_ptr_array_add(self->variables, variable);
}

void piton_command_setenv_int(PitonCommand *self, const char *name, int value) {
  g_autofree char *text = g_strdup_printf("%d", value);

  piton_command_setenv(self, name, text);
}

const char *piton_command_getenv(const PitonCommand *self, const char *name) {
  guint index = 0;

  return g_ptr_array_find_with_equal_func(self->variables, name, has_name, &index)
             ? get_value(self->variables->pdata[index])
             : g_getenv(name);
}

GStrv piton_command_dup_environ(const PitonCommand *self) {
  GStrv variables = g_get_environ();

  for (guint i = 0; i < self->variables->len; i++) {
    const char *variable = self->variables->pdata[i];
    g_autofree char *name = g_strndup(variable, strcspn(variable, "="));

    variables = get_value(variable) != NULL
                    ? g_environ_setenv(variables, name, get_value(variable), TRUE)
                    : g_environ_unsetenv(variables, name);
  }
  if (self->folder != NULL)
    variables = g_environ_setenv(variables, "PWD", self->folder, TRUE);
  return variables;
}

static char *dup_absolute(const PitonCommand *self, const char *path) {
  return g_path_is_absolute(path) ? g_strdup(path) : g_canonicalize_filename(path, self->folder);
}

/* 0 if it can be run, else the errno. */
static int check_program(const char *path) {
  if (access(path, X_OK) != 0)
    return errno;
  return g_file_test(path, G_FILE_TEST_IS_DIR) ? EISDIR : 0;
}

char *piton_command_find_program(const PitonCommand *self, const char *name, GError **error) {
  const char *search = piton_command_getenv(self, "PATH");
  g_auto(GStrv) folders = g_strsplit(search != NULL ? search : DEFAULT_PATH, ":", -1);

  if (strchr(name, '/') != NULL) {
    g_autofree char *path = dup_absolute(self, name);
    int problem = check_program(path);

    if (problem == 0)
      return g_steal_pointer(&path);
    piton_error_set_errno(error, problem, _("Cannot run %s"), name);
    return NULL;
  }
  for (guint i = 0; folders[i] != NULL; i++) {
    g_autofree char *joined = g_build_filename(folders[i], name, NULL);
    g_autofree char *path = dup_absolute(self, joined);

    if (check_program(path) == 0)
      return g_steal_pointer(&path);
  }
  piton_error_set_errno(error, ENOENT, _("Cannot find the program \"%s\" on PATH"), name);
  return NULL;
}

static void add_variables(const PitonCommand *self, GStrvBuilder *words) {
  g_strv_builder_add(words, "env");
  for (guint i = 0; i < self->variables->len; i++)
    if (get_value(self->variables->pdata[i]) == NULL)
      g_strv_builder_add_many(words, "-u", self->variables->pdata[i], NULL);
  g_strv_builder_add(words, "--");
  for (guint i = 0; i < self->variables->len; i++)
    if (get_value(self->variables->pdata[i]) != NULL)
      g_strv_builder_add(words, self->variables->pdata[i]);
  /* env would take such a program for one more variable. */
  if (self->argv[0] != NULL && strchr(self->argv[0], '=') != NULL)
    g_strv_builder_add_many(words, "/bin/sh", "-c", "exec \"$@\"", "sh", NULL);
}

void piton_command_prepend(PitonCommand *self, const char *const *words) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  g_strv_builder_addv(builder, (const char **)words);
  g_strv_builder_addv(builder, (const char **)self->argv);
  g_strfreev(self->argv);
  self->argv = g_strv_builder_end(builder);
}

GStrv piton_command_dup_words(const PitonCommand *self) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  if (self->variables->len > 0)
    add_variables(self, builder);
  g_strv_builder_addv(builder, (const char **)self->argv);
  return g_strv_builder_end(builder);
}

char *piton_command_to_shell(const PitonCommand *self) {
  g_autofree char *folder = self->folder != NULL ? piton_shell_quote(self->folder) : NULL;
  g_auto(GStrv) words = piton_command_dup_words(self);
  g_autofree char *line = piton_shell_join((const char *const *)words);

  return folder != NULL ? g_strdup_printf("cd %s && %s", folder, line) : g_steal_pointer(&line);
}
