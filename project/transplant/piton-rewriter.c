#include "project/transplant/piton-rewriter.h"

#include "runtime/base/piton-hash.h"

/* In `gone`, at the start of an item or statement that left nothing in its place. */
#define REMOVED 2

void piton_rewriter_init(PitonRewriter *self, PitonSource *source) {
  *self = (PitonRewriter){source, source->module, g_malloc0(strlen(source->text) + 1)};
}

void piton_rewriter_clear(PitonRewriter *self) {
  g_clear_pointer(&self->gone, g_free);
  g_clear_pointer(&self->names, g_hash_table_unref);
}

const PitonRuleEntry *piton_rewriter_find(const PitonRewriter *self, const char *table,
                                          const PitonPyNode *node) {
  return piton_rulebook_find(self->source->rules, table, piton_py_resolve(self->module, node));
}

gboolean piton_rewriter_calls(const PitonRewriter *self, const char *table,
                              const PitonPyNode *node) {
  return piton_py_is(node, PITON_PY_CALL, NULL) &&
         piton_rewriter_find(self, table, node->first) != NULL;
}

void piton_rewriter_report(PitonRewriter *self, const PitonPyNode *node, const char *rule,
                           const char *name) {
  piton_source_report(self->source, node->start, piton_rewriter_get_rule(self, rule), name);
}

const char *piton_rewriter_format(PitonRewriter *self, const char *format, ...) {
  g_autofree char *text = NULL;
  va_list arguments;

  va_start(arguments, format);
  text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return piton_py_module_keep(self->module, text, strlen(text));
}

const char *piton_rewriter_choose_name(PitonRewriter *self, const char *wanted) {
  if (self->names == NULL) {
    self->names = g_hash_table_new(piton_hash_text, g_str_equal);
    PITON_PY_FOR_EACH(node, self->module->root) {
      if (node->kind == PITON_PY_ALIAS)
        g_hash_table_add(self->names, (gpointer)piton_py_get_bound_name(self->module, node));
      else if (node->kind == PITON_PY_NAME || node->kind == PITON_PY_PARAMETER ||
               node->kind == PITON_PY_FUNCTION || node->kind == PITON_PY_CLASS)
        g_hash_table_add(self->names, (gpointer)node->name);
    }
  }
  while (g_hash_table_contains(self->names, wanted))
    wanted = piton_rewriter_format(self, "%s_", wanted);
  return wanted;
}

PitonEdit *piton_rewriter_edit(PitonRewriter *self, guint start, guint end, const char *text,
                               const PitonRule *rule) {
  memset(self->gone + start, TRUE, end - start);
  return piton_source_edit(self->source, start, end, text, rule);
}

PitonEdit *piton_rewriter_replace(PitonRewriter *self, const PitonPyNode *node, const char *text,
                                  const PitonRule *rule) {
  return piton_rewriter_edit(self, node->start, node->end, text, rule);
}

PitonEdit *piton_rewriter_wrap(PitonRewriter *self, const PitonPyNode *node, const char *before,
                               const char *after, const PitonRule *rule) {
  PitonEdit *edit = NULL;

  if (before[0] != '\0')
    edit = piton_rewriter_edit(self, node->start, node->start, before, rule);
  if (after[0] != '\0')
    edit = piton_edit_tie(edit, piton_rewriter_edit(self, node->end, node->end, after, rule));
  return edit;
}

static const PitonPyNode *get_first_item(const PitonPyNode *list) {
  return list->kind == PITON_PY_CALL ? list->first->next : list->first;
}

static gboolean has_item_before(const PitonRewriter *self, const PitonPyNode *list,
                                const PitonPyNode *end) {
  for (const PitonPyNode *item = get_first_item(list); item != end; item = item->next)
    if (self->gone[item->start] != REMOVED)
      return TRUE;
  return FALSE;
}

PitonEdit *piton_rewriter_remove_item(PitonRewriter *self, const PitonPyNode *item,
                                      const PitonRule *rule) {
  const PitonPyNode *previous;
  PitonEdit *edit;

  if (item->parent->kind == PITON_PY_KEYWORD)
    item = item->parent;
  if (has_item_before(self, item->parent, item)) {
    for (previous = item->parent->first; previous->next != item;)
      previous = previous->next;
    edit = piton_rewriter_edit(self, previous->end, item->end, "", rule);
  } else {
    edit = piton_rewriter_edit(self, item->start,
                               item->next != NULL ? item->next->start : item->parent->end - 1, "",
                               rule);
  }
  self->gone[item->start] = REMOVED;
  return edit;
}

PitonEdit *piton_rewriter_add_argument(PitonRewriter *self, const PitonPyNode *call,
                                       const char *text, const PitonRule *rule) {
  if (!has_item_before(self, call, NULL))
    return piton_rewriter_edit(self, call->end - 1, call->end - 1, text, rule);
  return piton_rewriter_edit(self, call->last->end, call->last->end,
                             piton_rewriter_format(self, ", %s", text), rule);
}

gboolean piton_rewriter_starts_line(const PitonRewriter *self, const PitonPyNode *statement) {
  guint start = piton_source_find_line_start(self->source->text, statement->start);

  return start + strspn(self->source->text + start, " \t") == statement->start;
}

static gboolean is_needed_by_syntax(const PitonRewriter *self, const PitonPyNode *statement) {
  if (statement->parent->kind == PITON_PY_MODULE)
    return FALSE;
  PITON_PY_FOR_CHILDREN(other, statement->parent) {
    if (other != statement && self->gone[other->start] != REMOVED)
      return FALSE;
  }
  return TRUE;
}

PitonEdit *piton_rewriter_remove_statement(PitonRewriter *self, const PitonPyNode *statement,
                                           const PitonRule *rule) {
  const char *text = self->source->text;
  guint start = statement->start;
  guint end = statement->end + strspn(text + statement->end, " \t");
  PitonEdit *edit;

  if (is_needed_by_syntax(self, statement) || !piton_rewriter_starts_line(self, statement) ||
      text[end] == ';')
    return piton_rewriter_replace(self, statement, "pass", rule);
  /* A notebook's line end may be the end of a cell. */
  if (text[end] != '#' && text[end] != '\0' && self->source->kind != PITON_SOURCE_NOTEBOOK) {
    start = piton_source_find_line_start(text, start);
    end += 1 + (text[end] == '\r' && text[end + 1] == '\n');
  }
  edit = piton_rewriter_edit(self, start, end, "", rule);
  self->gone[statement->start] = REMOVED;
  return edit;
}

PitonEdit *piton_rewriter_add_first(PitonRewriter *self, const char *lines, const PitonRule *rule) {
  const PitonPyNode *statement = self->module->root->first;
  const char *text = self->source->text;
  guint start;

  if (piton_py_is_docstring(statement) && statement->next != NULL)
    statement = statement->next;
  while (piton_py_is(statement, PITON_PY_FROM, "__future__") && statement->next != NULL)
    statement = statement->next;
  /* A cell's magic must stay its first line. */
  if (g_str_has_prefix(text + statement->start, "%%"))
    return piton_source_insert_after(self->source, statement, lines, rule);
  start = statement->start;
  if (!piton_rewriter_starts_line(self, statement))
    return piton_source_insert_before(self->source, statement, lines, rule);
  return piton_rewriter_edit(self, start, start, piton_rewriter_format(self, "%s\n", lines), rule);
}

const PitonPyNode *piton_rewriter_find_last_import(PitonRewriter *self, const char *package) {
  const PitonPyNode *root = self->module->root;
  const PitonPyNode *alias = piton_source_find_import(self->source, package);
  guint needed = alias != NULL && alias->scope == root ? alias->end : 0;
  const PitonPyNode *last = NULL;

  PITON_PY_FOR_CHILDREN(statement, root) {
    if (statement->kind == PITON_PY_IMPORT || statement->kind == PITON_PY_FROM ||
        statement->start < needed)
      last = statement;
    else if (statement != root->first || statement->kind != PITON_PY_EXPRESSION)
      break;
  }
  return last;
}

PitonEdit *piton_rewriter_add_after_imports(PitonRewriter *self, const char *package,
                                            const char *lines, const PitonRule *rule) {
  const PitonPyNode *last = piton_rewriter_find_last_import(self, package);
  guint end;

  if (last == NULL)
    return piton_rewriter_add_first(self, lines, rule);
  while (last->next != NULL && !piton_rewriter_starts_line(self, last->next))
    last = last->next;
  end = last->end + strcspn(self->source->text + last->end, "\r\n");
  return piton_rewriter_edit(self, end, end, piton_rewriter_format(self, "\n%s", lines), rule);
}

const char *piton_rewriter_get_step(PitonRewriter *self, const PitonPyNode *statement) {
  const char *inner = piton_source_get_indent(self->source, statement);
  const PitonPyNode *owner = statement->parent->parent;
  const char *outer = owner != NULL ? piton_source_get_indent(self->source, owner) : "";

  return strlen(inner) > strlen(outer) ? inner + strlen(outer) : "    ";
}

static gboolean is_in_string(const PitonPyNode *first, guint offset) {
  for (const PitonPyNode *node = first; node != NULL && node->start < offset;) {
    if (node->end <= offset)
      node = node->next;
    else if (node->kind == PITON_PY_STRING || node->kind == PITON_PY_FSTRING)
      return TRUE;
    else
      node = node->first;
  }
  return FALSE;
}

PitonEdit *piton_rewriter_indent(PitonRewriter *self, const PitonPyNode *first,
                                 const PitonPyNode *last, const PitonRule *rule) {
  const char *text = self->source->text;
  const char *step = piton_rewriter_get_step(self, first);
  PitonEdit *edit = NULL;

  for (guint at = first->start + 1; at < last->end; at++)
    if (strchr("\r\n", text[at - 1]) != NULL && strchr("\r\n", text[at]) == NULL &&
        !self->gone[at] && !is_in_string(first, at))
      edit = piton_edit_tie(edit, piton_rewriter_edit(self, at, at, step, rule));
  return edit;
}
