#include "project/transplant/piton-transplant.h"

#include <gio/gio.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"

static void free_file(gpointer data) {
  PitonTransplantFile *file = data;

  g_ptr_array_unref(file->edits);
  g_ptr_array_unref(file->findings);
  g_free(file);
}

static void free_edit(gpointer data) {
  PitonEdit *edit = data;

  g_slist_free(edit->needs);
  g_free(edit);
}

PitonTransplant *piton_transplant_new(const char *root, const char *only, const char *direction) {
  PitonTransplant *self = g_new0(PitonTransplant, 1);

  self->strings = piton_texts_new();
  self->root = piton_transplant_keep(self, root);
  self->only = only != NULL ? piton_transplant_keep(self, only) : NULL;
  self->direction = piton_transplant_keep(self, direction);
  self->files = g_ptr_array_new_with_free_func(free_file);
  self->edits = g_ptr_array_new_with_free_func(free_edit);
  self->findings = g_ptr_array_new_with_free_func(g_free);
  self->skipped = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void piton_transplant_free(PitonTransplant *self) {
  g_ptr_array_unref(self->files);
  g_ptr_array_unref(self->edits);
  g_ptr_array_unref(self->findings);
  g_ptr_array_unref(self->skipped);
  g_hash_table_unref(self->strings);
  g_free(self);
}

const char *piton_transplant_keep(PitonTransplant *self, const char *text) {
  return piton_texts_keep(self->strings, text != NULL ? text : "");
}

PitonTransplantFile *piton_transplant_add_file(PitonTransplant *self, const char *name) {
  PitonTransplantFile *file = g_new0(PitonTransplantFile, 1);

  file->name = piton_transplant_keep(self, name);
  file->checksum = "";
  file->encoding.charset = "UTF-8";
  file->edits = g_ptr_array_new();
  file->findings = g_ptr_array_new();
  g_ptr_array_add(self->files, file);
  return file;
}

PitonEdit *piton_transplant_add_edit(PitonTransplant *self, PitonTransplantFile *file) {
  PitonEdit *edit = g_new0(PitonEdit, 1);

  g_ptr_array_add(self->edits, edit);
  g_ptr_array_add(file->edits, edit);
  edit->id = self->edits->len;
  edit->file = file;
  edit->group = edit;
  edit->accepted = TRUE;
  return edit;
}

PitonTransplantFinding *piton_transplant_add_finding(PitonTransplant *self,
                                                     PitonTransplantFile *file) {
  PitonTransplantFinding *finding = g_new0(PitonTransplantFinding, 1);

  g_ptr_array_add(self->findings, finding);
  g_ptr_array_add(file->findings, finding);
  finding->file = file;
  return finding;
}

void piton_transplant_add_skip(PitonTransplant *self, const char *name, const char *reason) {
  PitonTransplantSkip skip = {piton_transplant_keep(self, name),
                              piton_transplant_keep(self, reason)};

  g_ptr_array_add(self->skipped, g_memdup2(&skip, sizeof skip));
}

static PitonEdit *find_group(PitonEdit *edit) {
  while (edit->group != edit) {
    edit->group = edit->group->group;
    edit = edit->group;
  }
  return edit;
}

PitonEdit *piton_edit_tie(PitonEdit *self, PitonEdit *other) {
  if (self != NULL && other != NULL)
    find_group(other)->group = find_group(self);
  return self != NULL ? self : other;
}

void piton_edit_need(PitonEdit *self, PitonEdit *needed) {
  if (self != NULL && needed != NULL && self != needed && g_slist_find(self->needs, needed) == NULL)
    self->needs = g_slist_prepend(self->needs, needed);
}

/* While it spreads, a group's first edit holds the choice for all. */
static void spread_choice(PitonTransplant *self, gboolean accepted) {
  for (gboolean changed = TRUE; changed;) {
    changed = FALSE;
    for (guint i = 0; i < self->edits->len; i++) {
      PitonEdit *edit = self->edits->pdata[i];

      for (const GSList *link = edit->needs; link != NULL; link = link->next) {
        PitonEdit *user = find_group(edit);
        PitonEdit *needed = find_group(link->data);

        if (user->accepted && !needed->accepted) {
          user->accepted = needed->accepted = accepted;
          changed = TRUE;
        }
      }
    }
  }
  for (guint i = 0; i < self->edits->len; i++) {
    PitonEdit *edit = self->edits->pdata[i];

    edit->accepted = find_group(edit)->accepted;
  }
}

void piton_transplant_choose(PitonTransplant *self, PitonEdit *const *edits, guint count,
                             gboolean accepted) {
  for (guint i = 0; i < count; i++)
    find_group(edits[i])->accepted = accepted;
  spread_choice(self, accepted);
}

guint piton_transplant_count_accepted(const GPtrArray *edits) {
  guint count = 0;

  for (guint i = 0; i < edits->len; i++)
    count += ((const PitonEdit *)edits->pdata[i])->accepted;
  return count;
}

static int compare_numbers(guint a, guint b) {
  return (a > b) - (a < b);
}

/* Insertions at one place keep the order in which they were made, ahead of a replacement there. */
int piton_edit_compare(gconstpointer a, gconstpointer b) {
  const PitonEdit *first = *(PitonEdit *const *)a;
  const PitonEdit *second = *(PitonEdit *const *)b;

  if (first->file != second->file)
    return strcmp(first->file->name, second->file->name);
  if (first->start != second->start)
    return compare_numbers(first->start, second->start);
  return first->end != second->end ? compare_numbers(first->end, second->end)
                                   : compare_numbers(first->id, second->id);
}

static int compare_findings(gconstpointer a, gconstpointer b) {
  const PitonTransplantFinding *first = *(PitonTransplantFinding *const *)a;
  const PitonTransplantFinding *second = *(PitonTransplantFinding *const *)b;

  if (first->file != second->file)
    return strcmp(first->file->name, second->file->name);
  return first->line != second->line ? first->line - second->line : first->column - second->column;
}

static int compare_files(gconstpointer a, gconstpointer b) {
  return strcmp((*(PitonTransplantFile *const *)a)->name, (*(PitonTransplantFile *const *)b)->name);
}

static void drop_rejected(PitonTransplant *self) {
  for (guint i = 0; i < self->edits->len; i++) {
    PitonEdit *edit = self->edits->pdata[i];

    edit->group = find_group(edit);
    edit->group->accepted &= edit->accepted;
  }
  spread_choice(self, FALSE);
  for (guint i = self->edits->len; i-- > 0;)
    if (!((PitonEdit *)self->edits->pdata[i])->accepted)
      g_ptr_array_remove_index_fast(self->edits, i);
}

void piton_transplant_settle(PitonTransplant *self) {
  g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);

  drop_rejected(self);
  g_ptr_array_sort(self->edits, piton_edit_compare);
  g_ptr_array_sort(self->findings, compare_findings);
  for (guint i = 0; i < self->files->len; i++) {
    PitonTransplantFile *file = self->files->pdata[i];

    g_ptr_array_set_size(file->edits, 0);
    g_ptr_array_sort(file->findings, compare_findings);
  }
  for (guint i = 0; i < self->edits->len; i++) {
    PitonEdit *edit = self->edits->pdata[i];

    if (!g_hash_table_contains(firsts, edit->group))
      g_hash_table_insert(firsts, edit->group, edit);
    edit->group = g_hash_table_lookup(firsts, edit->group);
    edit->id = i + 1;
    g_ptr_array_add(edit->file->edits, edit);
  }
  for (guint i = self->files->len; i-- > 0;) {
    const PitonTransplantFile *file = self->files->pdata[i];

    if (file->edits->len + file->findings->len == 0)
      g_ptr_array_remove_index_fast(self->files, i);
  }
  g_ptr_array_sort(self->files, compare_files);
}

static gboolean edits_fit(const PitonTransplantFile *file, const char *text) {
  gsize length = strlen(text);
  guint reached = 0;

  for (guint i = 0; i < file->edits->len; i++) {
    const PitonEdit *edit = file->edits->pdata[i];

    if (edit->start < reached || edit->end > length ||
        edit->start + strlen(edit->before) != edit->end ||
        memcmp(text + edit->start, edit->before, edit->end - edit->start) != 0 ||
        (text[edit->start] & 0xc0) == 0x80)
      return FALSE;
    reached = edit->end;
  }
  return TRUE;
}

static char *decode(GBytes *bytes, const PitonEncoding *encoding) {
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  char *text =
      g_convert(size > 0 ? data : "", (gssize)size, "UTF-8", encoding->charset, NULL, NULL, NULL);

  if (text != NULL && encoding->has_bom && g_str_has_prefix(text, "\xef\xbb\xbf"))
    memmove(text, text + 3, strlen(text) - 2);
  return text;
}

char *piton_transplant_read_file(const PitonTransplant *self, const PitonTransplantFile *file,
                                 GBytes **bytes, GError **error) {
  g_autofree char *path = piton_file_resolve_inside(self->root, file->name, error);
  g_autoptr(GBytes) found = NULL;
  g_autofree char *checksum = NULL;
  g_autofree char *text = NULL;

  if (path == NULL)
    return NULL;
  if (file->checksum[0] == '\0' && !g_file_test(path, G_FILE_TEST_EXISTS)) {
    text = g_strdup("");
  } else {
    found = piton_file_read(path, PITON_TRANSPLANT_MAX_FILE_SIZE, error);
    if (found == NULL)
      return NULL;
    checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, found);
    if (!g_str_equal(checksum, file->checksum)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                  _("%s has changed since the preview. Preview the transplant again"), file->name);
      return NULL;
    }
    text = decode(found, &file->encoding);
  }
  if (text == NULL || !edits_fit(file, text)) {
    piton_error_set(error, PITON_ERROR_INVALID,
                    _("The plan's edits do not fit %s. Preview the transplant again"), file->name);
    return NULL;
  }
  if (bytes != NULL)
    *bytes = g_steal_pointer(&found);
  return g_steal_pointer(&text);
}

char *piton_transplant_file_edit_text(const PitonTransplantFile *self, const char *text) {
  GString *result = g_string_new(NULL);
  guint reached = 0;

  for (guint i = 0; i < self->edits->len; i++) {
    const PitonEdit *edit = self->edits->pdata[i];

    if (!edit->accepted)
      continue;
    g_string_append_len(result, text + reached, edit->start - reached);
    g_string_append(result, edit->after);
    reached = edit->end;
  }
  return g_string_free(g_string_append(result, text + reached), FALSE);
}
