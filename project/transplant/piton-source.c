#include "project/transplant/piton-source-private.h"

#include "runtime/base/piton-hash.h"

static PitonOpenSource *get_open(PitonSource *source) {
  PitonOpenSource *self = (PitonOpenSource *)source;

  /* Nothing is changed or reported during the survey. */
  g_assert(self->file != NULL);
  return self;
}

static void index_lines(PitonOpenSource *self) {
  guint start = 0;

  self->lines = g_array_new(FALSE, FALSE, sizeof(guint));
  while (TRUE) {
    g_array_append_val(self->lines, start);
    start += strcspn(self->stored + start, "\r\n");
    if (self->stored[start] == '\0')
      return;
    start += 1 + (self->stored[start] == '\r' && self->stored[start + 1] == '\n');
  }
}

/* The line, from 1, of an offset in the stored text. */
static int locate(PitonOpenSource *self, guint offset, int *column) {
  guint low = 0;
  guint start;

  if (self->lines == NULL)
    index_lines(self);
  for (guint high = self->lines->len; high - low > 1;) {
    guint middle = low + (high - low) / 2;

    *(g_array_index(self->lines, guint, middle) <= offset ? &low : &high) = middle;
  }
  start = g_array_index(self->lines, guint, low);
  if (self->last_place.offset <= start || self->last_place.offset > offset) {
    self->last_place.offset = start;
    self->last_place.column = 1;
  }
  for (; self->last_place.offset < offset; self->last_place.offset++)
    self->last_place.column += (self->stored[self->last_place.offset] & 0xc0) != 0x80;
  *column = self->last_place.column;
  return (int)low + 1;
}

static char *dup_with_line_ends(PitonOpenSource *self, int line, const char *text) {
  GString *result = g_string_new(text);
  guint next = MIN((guint)line, self->lines->len - 1);
  const char *end = self->stored + g_array_index(self->lines, guint, next);

  if (next > 0 && end[-1] == '\r')
    g_string_replace(result, "\n", "\r", 0);
  else if (end > self->stored + 1 && end[-2] == '\r')
    g_string_replace(result, "\n", "\r\n", 0);
  return g_string_free(result, FALSE);
}

static const char *keep_filled(PitonOpenSource *self, const char *text, const char *name) {
  g_autoptr(GString) filled = g_string_new(text);

  g_string_replace(filled, "{name}", name, 0);
  return piton_transplant_keep(self->plan, filled->str);
}

static void explain(PitonOpenSource *self, PitonEdit *edit, const PitonRule *rule) {
  edit->rule = piton_transplant_keep(self->plan, rule->id);
  edit->reason = keep_filled(self, rule->reason, edit->before);
  if (rule->together != NULL) {
    g_autofree char *key = g_strconcat(rule->together, ":", self->source.name, NULL);

    piton_source_tie(&self->source, edit, key);
  }
}

PitonEdit *piton_source_edit(PitonSource *source, guint start, guint end, const char *text,
                             const PitonRule *rule) {
  PitonOpenSource *self = get_open(source);
  PitonEdit *edit = piton_transplant_add_edit(self->plan, self->file);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  if (self->notebook != NULL)
    self->is_unsafe |= !piton_notebook_locate(self->notebook, &start, &end);
  edit->start = start;
  edit->end = end;
  edit->line = locate(self, start, &edit->column);
  before = g_strndup(self->stored + start, end - start);
  after = self->notebook != NULL ? piton_notebook_escape(self->stored, start, text)
                                 : dup_with_line_ends(self, edit->line, text);
  edit->before = piton_transplant_keep(self->plan, before);
  edit->after = piton_transplant_keep(self->plan, after);
  explain(self, edit, rule);
  return edit;
}

PitonEdit *piton_source_rename(PitonSource *source, const PitonPyNode *node, const char *name,
                               const PitonRule *rule) {
  return piton_source_edit(source, node->name_start, node->name_start + strlen(node->name), name,
                           rule);
}

PitonEdit *piton_source_add_file(PitonSource *source, const char *name, const char *text,
                                 const PitonRule *rule) {
  PitonOpenSource *self = get_open(source);
  g_autofree char *path = g_build_filename(self->plan->root, name, NULL);
  PitonEdit *edit;

  if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
    return NULL;
  edit = piton_transplant_add_edit(self->plan, piton_transplant_add_file(self->plan, name));
  edit->line = edit->column = 1;
  edit->before = "";
  edit->after = piton_transplant_keep(self->plan, text);
  explain(self, edit, rule);
  return edit;
}

void piton_source_tie(PitonSource *source, PitonEdit *edit, const char *key) {
  PitonOpenSource *self = get_open(source);

  if (edit != NULL)
    g_hash_table_insert(self->ties, g_strdup(key),
                        piton_edit_tie(g_hash_table_lookup(self->ties, key), edit));
}

const GPtrArray *piton_source_get_edits(PitonSource *source) {
  return get_open(source)->file->edits;
}

void piton_source_report(PitonSource *source, guint offset, const PitonRule *rule,
                         const char *name) {
  PitonOpenSource *self = get_open(source);
  PitonTransplantFinding finding = {self->file, .severity = rule->severity};
  guint end = offset;

  if (self->notebook != NULL)
    piton_notebook_locate(self->notebook, &offset, &end);
  finding.line = locate(self, offset, &finding.column);
  finding.rule = piton_transplant_keep(self->plan, rule->id);
  finding.message = keep_filled(self, rule->message, name);
  finding.advice = keep_filled(self, rule->advice, name);
  if (self->reported == NULL)
    self->reported = piton_texts_new();
  if (g_hash_table_add(self->reported, g_strdup_printf("%d %s", finding.line, finding.message)))
    *piton_transplant_add_finding(self->plan, self->file) = finding;
}

void piton_source_withdraw(PitonSource *source, guint offset, const char *rule) {
  PitonOpenSource *self = get_open(source);
  int column = 0;
  int line = locate(self, offset, &column);

  for (guint i = self->file->findings->len; i-- > 0;) {
    PitonTransplantFinding *finding = self->file->findings->pdata[i];

    if (finding->line == line && g_str_equal(finding->rule, rule)) {
      g_ptr_array_remove_index(self->file->findings, i);
      g_ptr_array_remove(self->plan->findings, finding);
    }
  }
}
