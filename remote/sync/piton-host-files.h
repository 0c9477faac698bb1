#pragma once

#include "remote/ssh/piton-target.h"

/* Files on a host, as the account that runs its jobs sees them. A `folder` is absolute, or starts
 * from the home folder. The host needs GNU's find, stat and xargs. */

/* Runs a script with `folder` as $1, and `argument` as $2 unless it is NULL. `input` may be NULL.
 * A failure's message is `action`, a sentence, with what the host said. */
PitonCapture *piton_host_files_run(const PitonTarget *target, const char *script,
                                   const char *folder, const char *argument, const GString *input,
                                   const char *action, GError **error);

/* Sets the error for an `action` that ended with `errors`, telling a lost link or a full disk.
 * `is_full` is for a caller who knows of that although `errors` may not say it. */
void piton_host_files_explain(const PitonTarget *target, const char *action, const char *errors,
                              gboolean is_full, GError **error);

/* Removes a folder of Piton's own, if it can, also after a signal. */
void piton_host_files_remove(const PitonTarget *target, const char *folder);

/* Adds a relative path to a list for a host's tools: after "./", and ended by a NUL. */
void piton_host_files_add_name(GString *names, const char *path);

/* The next of a text's NUL-ended records, or NULL at its end. */
char *piton_host_files_next_record(const GString *text, gsize *offset);

/* A table from path to SHA-256, for those of `names` that can be read. */
GHashTable *piton_host_files_hash(const PitonTarget *target, const char *folder,
                                  const GString *names, GError **error);
/* Whether a file on this machine has that hash, which may be NULL. */
gboolean piton_host_files_has_hash(const char *path, const char *hash);

/* Where a path that the user typed is: relative ones start from `folder`. */
char *piton_host_files_dup_path(const char *folder, const char *typed);

/* Sets "folder", "files" and "truncated" in `result`, for the folder `typed`. */
gboolean piton_host_files_list(const PitonTarget *target, const char *folder, const char *typed,
                               cJSON *result, GError **error);
