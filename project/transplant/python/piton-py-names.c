#include "project/transplant/python/piton-py-names.h"

#include "project/transplant/python/piton-py-parser-private.h"
#include "runtime/base/piton-hash.h"

/* Attributes and aliases that a name may go through. */
#define MAX_STEPS 24

typedef struct {
  PitonPyVariable variable;
  const PitonPyNode *home; /* where a global or nonlocal statement sends it, or NULL */
} Entry;

static guint hash_entry(gconstpointer data) {
  const PitonPyVariable *variable = data;

  return piton_hash_text(variable->name) ^ (variable->scope->start * 2654435761U);
}

static gboolean compare_entries(gconstpointer a, gconstpointer b) {
  const PitonPyVariable *first = a;
  const PitonPyVariable *second = b;

  return first->scope == second->scope && g_str_equal(first->name, second->name);
}

static Entry *find_entry(PitonPyModule *module, const PitonPyNode *scope, const char *name) {
  return g_hash_table_lookup(module->variables, &(PitonPyVariable){scope, name});
}

static Entry *ensure_entry(PitonPyModule *module, const PitonPyNode *scope, const char *name) {
  Entry *entry = find_entry(module, scope, name);

  if (entry == NULL) {
    entry = piton_py_module_allocate(module, sizeof *entry);
    entry->variable = (PitonPyVariable){scope, name};
    g_hash_table_add(module->variables, entry);
  }
  return entry;
}

static void add_binding(PitonPyModule *module, const PitonPyNode *scope, const char *name,
                        const PitonPyNode *node, const PitonPyNode *value) {
  Entry *entry = ensure_entry(module, scope, name);
  PitonPyBinding *binding = piton_py_module_allocate(module, sizeof *binding);

  while (entry->home != NULL)
    entry = ensure_entry(module, entry->home, name);
  *binding = (PitonPyBinding){node, value, entry->variable.last};
  entry->variable.last = binding;
}

static void declare(PitonPyModule *module, const PitonPyNode *statement) {
  if (statement->scope == module->root)
    return;
  PITON_PY_FOR_EACH(node, statement) {
    const PitonPyNode *home = statement->scope->scope;

    if (node->kind != PITON_PY_NAME)
      continue;
    while (home != module->root &&
           (g_str_equal(statement->name, "global") || home->kind == PITON_PY_CLASS ||
            (home->scope != module->root && find_entry(module, home, node->name) == NULL)))
      home = home->scope;
    ensure_entry(module, statement->scope, node->name)->home = home;
  }
}

static gboolean is_captured_by_pattern(const PitonPyNode *name) {
  const PitonPyNode *node = name;

  if (piton_py_get_call(name) != NULL || name->parent->kind == PITON_PY_ATTRIBUTE)
    return FALSE;
  for (guint i = 0; i < MAX_STEPS && node->parent->kind < PITON_PY_MODULE; i++)
    node = node->parent;
  return node->parent->kind == PITON_PY_CASE && node->parent->first == node;
}

static void bind_name(PitonPyModule *module, const PitonPyNode *node) {
  const PitonPyNode *scope = node->scope;
  const PitonPyNode *parent = node->parent;
  const PitonPyNode *value = NULL;

  if (!piton_py_is_target(node) && !is_captured_by_pattern(node))
    return;
  if (parent->kind == PITON_PY_ASSIGN || parent->kind == PITON_PY_WALRUS)
    value = piton_py_get_value(parent);
  else if (parent->kind == PITON_PY_AS && parent->parent->kind == PITON_PY_WITH)
    value = parent->first;
  while (parent->kind == PITON_PY_WALRUS && scope->kind == PITON_PY_COMPREHENSION)
    scope = scope->scope;
  add_binding(module, scope, node->name, node, value);
}

static PitonPyNode *find_scope(const PitonPyNode *node) {
  PitonPyNode *parent = node->parent;

  switch (parent->kind) {
  case PITON_PY_MODULE:
  case PITON_PY_COMPREHENSION:
    return parent;
  case PITON_PY_FUNCTION:
  case PITON_PY_CLASS:
  case PITON_PY_LAMBDA:
    return node == parent->last ? parent : parent->scope;
  case PITON_PY_CLAUSE:
    /* The first iterable is evaluated outside. */
    return node == parent->first->next && parent == parent->parent->first->next
               ? parent->parent->scope
               : parent->scope;
  default:
    return parent->scope;
  }
}

void piton_py_bind(PitonPyModule *module) {
  module->variables = g_hash_table_new(hash_entry, compare_entries);
  for (PitonPyNode *node = module->root->first; node != NULL;
       node = (PitonPyNode *)piton_py_walk(node, module->root)) {
    node->scope = find_scope(node);
    if (node->kind == PITON_PY_NAME)
      bind_name(module, node);
    else if (node->kind == PITON_PY_FUNCTION || node->kind == PITON_PY_CLASS)
      add_binding(module, node->scope, node->name, node, NULL);
    else if (node->kind == PITON_PY_PARAMETER)
      add_binding(module, piton_py_find_ancestor(node, PITON_PY_PARAMETERS)->parent, node->name,
                  node, NULL);
    else if (node->kind == PITON_PY_ALIAS)
      add_binding(module, node->scope, piton_py_get_bound_name(module, node), node, NULL);
    else if (piton_py_is(node, PITON_PY_SIMPLE, "global") ||
             piton_py_is(node, PITON_PY_SIMPLE, "nonlocal"))
      declare(module, node);
  }
}

const PitonPyVariable *piton_py_get_variable(PitonPyModule *module, const PitonPyNode *scope,
                                             const char *name) {
  const Entry *entry = find_entry(module, scope, name);

  while (entry != NULL && entry->home != NULL)
    entry = find_entry(module, entry->home, name);
  return entry != NULL ? &entry->variable : NULL;
}

const PitonPyVariable *piton_py_look_up(PitonPyModule *module, const PitonPyNode *place,
                                        const char *name) {
  const PitonPyNode *own = place->scope != NULL ? place->scope : module->root;

  for (const PitonPyNode *scope = own; scope != NULL; scope = scope->scope)
    if ((scope == own || scope->kind != PITON_PY_CLASS) && find_entry(module, scope, name) != NULL)
      return piton_py_get_variable(module, scope, name);
  return NULL;
}

const PitonPyNode *piton_py_get_only_value(PitonPyModule *module, const PitonPyNode *name) {
  const PitonPyVariable *variable =
      piton_py_is(name, PITON_PY_NAME, NULL) ? piton_py_look_up(module, name, name->name) : NULL;

  return variable != NULL && variable->last != NULL && variable->last->earlier == NULL
             ? variable->last->value
             : NULL;
}

static const char *join(PitonPyModule *module, const char *base, const char *name) {
  char *joined = piton_py_module_allocate(module, strlen(base) + strlen(name) + 2);
  char *end = g_stpcpy(joined, base);

  if (end > joined && end[-1] != '.')
    *end++ = '.';
  g_stpcpy(end, name);
  return joined;
}

const char *piton_py_get_imported(PitonPyModule *module, const PitonPyNode *alias) {
  return alias->parent->kind == PITON_PY_FROM ? join(module, alias->parent->name, alias->name)
                                              : alias->name;
}

const char *piton_py_get_bound_name(PitonPyModule *module, const PitonPyNode *alias) {
  return alias->first != NULL
             ? alias->first->name
             : piton_py_module_keep(module, alias->name, strcspn(alias->name, "."));
}

static const char *resolve(PitonPyModule *module, const PitonPyNode *node, guint *steps);

static const char *resolve_binding(PitonPyModule *module, const PitonPyVariable *variable,
                                   const PitonPyBinding *binding, guint *steps) {
  const PitonPyNode *node = binding->node;

  if (node->kind == PITON_PY_ALIAS)
    return node->first == NULL && node->parent->kind == PITON_PY_IMPORT
               ? variable->name
               : piton_py_get_imported(module, node);
  return binding->value != NULL && node->parent->kind != PITON_PY_AS
             ? resolve(module, binding->value, steps)
             : NULL;
}

static const char *resolve_name(PitonPyModule *module, const PitonPyNode *node, guint *steps) {
  const PitonPyVariable *variable = piton_py_look_up(module, node, node->name);
  const char *agreed = NULL;
  guint seen = 0;

  if (variable == NULL)
    return node->name;
  for (const PitonPyBinding *binding = variable->last; binding != NULL && seen++ < 4 * MAX_STEPS;
       binding = binding->earlier) {
    const char *name;

    /* The usual stand-in after a failed import. */
    if (piton_py_is(binding->value, PITON_PY_CONSTANT, "None"))
      continue;
    name = resolve_binding(module, variable, binding, steps);
    if (name == NULL || (agreed != NULL && !g_str_equal(name, agreed)))
      return NULL;
    agreed = name;
  }
  return agreed;
}

static const char *resolve(PitonPyModule *module, const PitonPyNode *node, guint *steps) {
  const char *base;

  node = piton_py_ungroup(node);
  if (++*steps > MAX_STEPS)
    return NULL;
  if (node->kind == PITON_PY_NAME)
    return resolve_name(module, node, steps);
  base = node->kind == PITON_PY_ATTRIBUTE ? resolve(module, node->first, steps) : NULL;
  return base != NULL ? join(module, base, node->name) : NULL;
}

const char *piton_py_resolve(PitonPyModule *module, const PitonPyNode *node) {
  guint steps = 0;

  return node != NULL ? resolve(module, node, &steps) : NULL;
}

gboolean piton_py_resolves_to(PitonPyModule *module, const PitonPyNode *node, const char *name) {
  return g_strcmp0(piton_py_resolve(module, node), name) == 0;
}

gboolean piton_py_name_is_in(const char *name, const char *package) {
  gsize length = strlen(package);

  return name != NULL && strncmp(name, package, length) == 0 &&
         (name[length] == '\0' || name[length] == '.');
}
