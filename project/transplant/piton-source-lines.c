#include "project/transplant/piton-source-private.h"

#include "runtime/base/piton-hash.h"

guint piton_source_find_line_start(const char *text, guint offset) {
  while (offset > 0 && text[offset - 1] != '\n' && text[offset - 1] != '\r')
    offset--;
  return offset;
}

const char *piton_source_get_indent(PitonSource *source, const PitonPyNode *node) {
  const char *line = source->text + piton_source_find_line_start(source->text, node->start);

  return piton_py_module_keep(source->module, line, strspn(line, " \t"));
}

static gboolean starts_line(PitonSource *self, const PitonPyNode *statement) {
  guint start = piton_source_find_line_start(self->text, statement->start);

  return start + strspn(self->text + start, " \t\f") == statement->start;
}

/* Joins the pieces, with `separator` for each line end. Empty lines get no trailing blanks. */
static PitonEdit *insert(PitonSource *self, guint offset, const char *first, const char *second,
                         const char *separator, const PitonRule *rule) {
  g_autofree char *joined = g_strjoin("\n", first, second, NULL);
  g_autoptr(GString) text = g_string_new(NULL);

  for (const char *at = joined; *at != '\0'; at++) {
    if (*at == '\n' && at[1] != '\n')
      g_string_append(text, separator);
    else
      g_string_append_c(text, *at);
  }
  return piton_source_edit(self, offset, offset, text->str, rule);
}

PitonEdit *piton_source_insert_before(PitonSource *source, const PitonPyNode *statement,
                                      const char *lines, const PitonRule *rule) {
  g_autofree char *separator = g_strconcat("\n", piton_source_get_indent(source, statement), NULL);

  return insert(source, statement->start, lines, "",
                starts_line(source, statement) ? separator : "; ", rule);
}

PitonEdit *piton_source_insert_after(PitonSource *source, const PitonPyNode *statement,
                                     const char *lines, const PitonRule *rule) {
  g_autofree char *separator = g_strconcat("\n", piton_source_get_indent(source, statement), NULL);
  const char *rest = source->text + statement->end;
  gboolean is_compound = statement->kind >= PITON_PY_IF;

  if (!is_compound && (!starts_line(source, statement) || rest[strspn(rest, " \t")] == ';'))
    return insert(source, statement->end, "", lines, "; ", rule);
  return insert(source, statement->end + strcspn(rest, "\r\n"), "", lines, separator, rule);
}

static gboolean is_import(const PitonPyNode *statement) {
  return statement->kind == PITON_PY_IMPORT || statement->kind == PITON_PY_FROM;
}

/* The next import statement under `top`, starting at `node`. */
static const PitonPyNode *find_next_import(const PitonPyNode *node, const PitonPyNode *top) {
  while (node != NULL && !is_import(node))
    node = node->kind < PITON_PY_MODULE ? piton_py_skip(node, top) : piton_py_walk(node, top);
  return node;
}

#define FOR_EACH_IMPORT(node, top)                                                                 \
  for (const PitonPyNode *node = find_next_import((top), (top)); (node) != NULL;                   \
       (node) = find_next_import(piton_py_skip((node), (top)), (top)))

static const PitonPyNode *find_alias(PitonSource *self, const PitonPyNode *statement,
                                     const char *package) {
  PITON_PY_FOR_CHILDREN(alias, statement) {
    if (piton_py_name_is_in(piton_py_get_imported(self->module, alias), package))
      return alias;
  }
  return NULL;
}

const PitonPyNode *piton_source_find_import(PitonSource *source, const char *package) {
  FOR_EACH_IMPORT(statement, source->module->root) {
    const PitonPyNode *alias = find_alias(source, statement, package);

    if (alias != NULL)
      return alias;
  }
  return NULL;
}

static gboolean always_runs(const PitonPyNode *statement) {
  const PitonPyNode *parent = statement->parent;

  return parent->kind == PITON_PY_MODULE ||
         (parent->parent->kind == PITON_PY_TRY && parent->parent->first == parent &&
          parent->parent->parent->kind == PITON_PY_MODULE);
}

static gboolean has_import(PitonSource *self, const char *statement) {
  g_autoptr(PitonPyModule) parsed = piton_py_parse(statement);
  const PitonPyNode *wanted = parsed->root->first != NULL ? parsed->root->first->first : NULL;
  const char *bound = wanted != NULL ? piton_py_get_bound_name(parsed, wanted) : "";
  const PitonPyVariable *variable = piton_py_get_variable(self->module, self->module->root, bound);

  for (const PitonPyBinding *binding = variable != NULL ? variable->last : NULL;
       binding != NULL && wanted != NULL; binding = binding->earlier)
    if (binding->node->kind == PITON_PY_ALIAS &&
        piton_py_name_is_in(piton_py_get_imported(self->module, binding->node),
                            piton_py_get_imported(parsed, wanted)))
      return TRUE;
  return FALSE;
}

/* Libraries read such variables as they are imported, so no import may move ahead of it. */
static gboolean sets_environment(PitonSource *self, const PitonPyNode *statement) {
  const PitonPyNode *first = statement->first;

  if (statement->kind == PITON_PY_ASSIGN)
    return first->kind == PITON_PY_SUBSCRIPT && statement->last->kind == PITON_PY_STRING &&
           piton_py_resolves_to(self->module, first->first, "os.environ");
  return statement->kind == PITON_PY_EXPRESSION && first->kind == PITON_PY_CALL &&
         first->last->kind == PITON_PY_STRING &&
         piton_py_resolves_to(self->module, first->first, "os.environ.setdefault");
}

static const PitonPyNode *find_anchor(PitonSource *self, const char *package) {
  const PitonPyNode *root = self->module->root;
  const PitonPyNode *last = NULL;

  FOR_EACH_IMPORT(statement, root) {
    if (package != NULL && always_runs(statement) && find_alias(self, statement, package) != NULL)
      return statement;
  }
  PITON_PY_FOR_CHILDREN(statement, root) {
    if (!piton_py_is_docstring(statement) && !is_import(statement) &&
        !sets_environment(self, statement))
      break;
    last = statement;
  }
  return last;
}

/* In a notebook, a cell's magic must stay its first line. */
static PitonEdit *insert_first(PitonSource *self, const char *statement, const PitonRule *rule) {
  const PitonPyNode *first = self->module->root->first;

  if (first == NULL)
    return insert(self, strlen(self->text), "", statement, "\n", rule);
  if (self->text[first->start] == '%' && self->text[first->start + 1] == '%')
    return piton_source_insert_after(self, first, statement, rule);
  return insert(self, piton_source_find_line_start(self->text, first->start), statement, "", "\n",
                rule);
}

PitonEdit *piton_source_add_import(PitonSource *source, const char *statement, const char *after,
                                   const PitonRule *rule) {
  PitonOpenSource *self = (PitonOpenSource *)source;
  gpointer edit = NULL;

  if (self->imports == NULL)
    self->imports = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  if (g_hash_table_lookup_extended(self->imports, statement, NULL, &edit))
    return edit;
  if (!has_import(source, statement)) {
    const PitonPyNode *anchor = find_anchor(source, after);

    edit = anchor != NULL ? piton_source_insert_after(source, anchor, statement, rule)
                          : insert_first(source, statement, rule);
  }
  g_hash_table_insert(self->imports, g_strdup(statement), edit);
  return edit;
}
