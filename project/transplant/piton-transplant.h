#pragma once

#include "runtime/base/piton-json.h"
#include "runtime/base/piton-text.h"

/* A plan: what a transplant would change, and what it leaves to the user. */

#define PITON_TRANSPLANT_FORMAT 1
#define PITON_TRANSPLANT_MAX_FILE_SIZE ((gsize)16 << 20)

typedef enum {
  PITON_FINDING_ERROR,   /* it will fail on the NPU */
  PITON_FINDING_WARNING, /* it may fail, or behave otherwise */
  PITON_FINDING_NOTE,    /* nothing has to be done */
} PitonFindingSeverity;

typedef struct {
  const char *name;     /* relative to the root */
  const char *checksum; /* of the bytes that were read; empty for a file that is to be made */
  PitonEncoding encoding;
  GPtrArray *edits; /* lent, in the order of the text; they never overlap */
  GPtrArray *findings;
} PitonTransplantFile;

typedef struct PitonEdit PitonEdit;

struct PitonEdit {
  guint id; /* from 1: its place in the plan's edits */
  PitonTransplantFile *file;
  guint start; /* bytes of the file's text as UTF-8, with no BOM and its own line ends */
  guint end;
  int line;   /* from 1 */
  int column; /* from 1, in characters */
  const char *before;
  const char *after;
  const char *rule;
  const char *reason;
  PitonEdit *group; /* the first of the edits that are only right together; often itself */
  GSList *needs;    /* edits that it cannot do without, such as an import */
  gboolean accepted;
};

typedef struct {
  PitonTransplantFile *file;
  int line;
  int column;
  PitonFindingSeverity severity;
  const char *rule;
  const char *message;
  const char *advice;
} PitonTransplantFinding;

typedef struct {
  const char *name;
  const char *reason;
} PitonTransplantSkip;

typedef struct {
  const char *root; /* an absolute folder */
  const char *only; /* the file's name, if a single file was asked for */
  const char *direction;
  guint files_read;
  GPtrArray *files; /* those with an edit or a finding, by name */
  GPtrArray *edits;
  GPtrArray *findings;
  GPtrArray *skipped;
  GHashTable *strings; /* private */
} PitonTransplant;

PitonTransplant *piton_transplant_new(const char *root, const char *only, const char *direction);
void piton_transplant_free(PitonTransplant *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PitonTransplant, piton_transplant_free)

/* Accepts or rejects these PitonEdits with their groups. Accepting brings in what they need, and
 * rejecting takes out what needs them. */
void piton_transplant_choose(PitonTransplant *self, PitonEdit *const *edits, guint count,
                             gboolean accepted);
guint piton_transplant_count_accepted(const GPtrArray *edits);

/* The file's text, which the edits' offsets refer to. Fails with G_IO_ERROR_WRONG_ETAG if it has
 * changed since the plan was made. `bytes` may be NULL. */
char *piton_transplant_read_file(const PitonTransplant *self, const PitonTransplantFile *file,
                                 GBytes **bytes, GError **error);
/* That text with the accepted edits. */
char *piton_transplant_file_edit_text(const PitonTransplantFile *self, const char *text);

/* The result of `piton transplant --json`, which is also the form of a saved plan. */
void piton_transplant_to_json(const PitonTransplant *self, cJSON *object);
PitonTransplant *piton_transplant_from_json(const cJSON *object, GError **error);
/* piton_json_read() for plans and undo records, which grow with the tree. */
cJSON *piton_transplant_read_json(const char *path, GError **error);

/* "error", "warning" or "note" */
const char *piton_transplant_get_severity_name(PitonFindingSeverity severity);
gboolean piton_transplant_parse_severity(const char *name, PitonFindingSeverity *severity);
/* The same in the user's language. */
const char *piton_transplant_get_severity_title(PitonFindingSeverity severity);

/* For those who build a plan. What is added is zeroed, and the plan owns it. */
const char *piton_transplant_keep(PitonTransplant *self, const char *text);
PitonTransplantFile *piton_transplant_add_file(PitonTransplant *self, const char *name);
PitonEdit *piton_transplant_add_edit(PitonTransplant *self, PitonTransplantFile *file);
PitonTransplantFinding *piton_transplant_add_finding(PitonTransplant *self,
                                                     PitonTransplantFile *file);
void piton_transplant_add_skip(PitonTransplant *self, const char *name, const char *reason);
/* Either may be NULL. piton_edit_tie() returns one that is not, for the next call. */
PitonEdit *piton_edit_tie(PitonEdit *self, PitonEdit *other);
void piton_edit_need(PitonEdit *self, PitonEdit *needed);
/* Drops the rejected edits with what depends on them, then sorts and numbers the rest. */
void piton_transplant_settle(PitonTransplant *self);
int piton_edit_compare(gconstpointer a, gconstpointer b);
