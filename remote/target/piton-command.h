#pragma once

#include <glib.h>

/* A command as data. Each layer that it passes through, such as an interpreter's environment,
 * rewrites it; only the last one starts it or turns it into a line for a shell. */
typedef struct {
  GStrv argv;
  char *folder; /* NULL for the current one */
  /* Changes to the environment that it inherits: NAME=VALUE, or NAME alone to unset it. */
  GPtrArray *variables;
} PitonCommand;

/* `argv` may be NULL while only the environment matters. */
PitonCommand *piton_command_new(const char *const *argv, const char *folder);
void piton_command_free(PitonCommand *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PitonCommand, piton_command_free)

/* A NULL `value` unsets the variable. */
void piton_command_setenv(PitonCommand *self, const char *name, const char *value);
void piton_command_setenv_int(PitonCommand *self, const char *name, int value);

/* These are for a command that runs on this machine, and inherits this process's environment. */
const char *piton_command_getenv(const PitonCommand *self, const char *name);
GStrv piton_command_dup_environ(const PitonCommand *self);
/* The absolute path of `name` as the command's own PATH and folder give it. */
char *piton_command_find_program(const PitonCommand *self, const char *name, GError **error);

/* Puts `words`, a launcher, before the arguments. */
void piton_command_prepend(PitonCommand *self, const char *const *words);

/* Arguments that also set the variables, though not the folder. */
GStrv piton_command_dup_words(const PitonCommand *self);
/* One line with which a POSIX shell does the same. */
char *piton_command_to_shell(const PitonCommand *self);
