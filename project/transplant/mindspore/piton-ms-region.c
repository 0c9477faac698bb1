#include "project/transplant/mindspore/piton-mindspore.h"

#include "runtime/base/piton-hash.h"

/* MindSpore differentiates a function. A value that the loss takes from outside that function is a
 * constant to it, and its weights would silently not learn. */

static gboolean is_own(const PitonPyNode *name, const PitonPyNode *statement) {
  return name->kind == PITON_PY_NAME && name->scope == statement->scope;
}

/* `a += b` reads `a` too. */
static gboolean is_read(const PitonPyNode *node) {
  return node->kind == PITON_PY_NAME &&
         (!piton_py_is_target(node) || node->parent->kind == PITON_PY_AUGMENTED);
}

/* Whether no gradient flows back through this use of a value. */
static gboolean is_detached(PitonMsFile *self, const PitonPyNode *name) {
  return name->parent->kind == PITON_PY_ATTRIBUTE &&
         piton_rulebook_find(self->rewriter.source->rules, "Detaching", name->parent->name) != NULL;
}

static void add_reads(PitonMsFile *self, GHashTable *names, const PitonPyNode *top) {
  PITON_PY_FOR_EACH(node, top) {
    if (is_read(node) && !is_detached(self, node))
      g_hash_table_add(names, (gpointer)node->name);
  }
}

/* The variable that a target such as `a`, `a.b` or `a[i]` changes, or that `a.append(b)` does. */
static const PitonPyNode *get_changed(const PitonPyNode *node) {
  if (piton_py_get_receiver(piton_py_get_lone_call(node), "append") != NULL)
    node = node->first->first;
  else if (!piton_py_is_target(node))
    return NULL;
  while (node->kind == PITON_PY_ATTRIBUTE || node->kind == PITON_PY_SUBSCRIPT)
    node = node->first;
  return node->kind == PITON_PY_NAME ? node : NULL;
}

static gboolean changes_any(GHashTable *names, const PitonPyNode *statement) {
  PITON_PY_FOR_EACH(node, statement) {
    const PitonPyNode *name = get_changed(node);

    if (name != NULL && g_hash_table_contains(names, name->name))
      return TRUE;
  }
  return FALSE;
}

/* Whether it may involve a weight: it does more than move, reshape or make tensors. */
static gboolean computes(PitonMsFile *self, const PitonPyNode *top) {
  PitonRewriter *rewriter = &self->rewriter;

  PITON_PY_FOR_EACH(node, top) {
    if (node->kind == PITON_PY_BINARY &&
        (g_str_equal(node->name, "@") || g_str_equal(node->name, "*")))
      return TRUE;
    if (node->kind == PITON_PY_CALL &&
        piton_rulebook_find(rewriter->source->rules, "Weightless", node->first->name) == NULL &&
        !piton_py_name_is_in(piton_py_resolve(rewriter->module, node->first), "numpy"))
      return TRUE;
  }
  return FALSE;
}

static gboolean ends_step(const PitonPyNode *statement) {
  PITON_PY_FOR_EACH(node, statement) {
    if (piton_py_get_receiver(node, "backward") != NULL)
      return TRUE;
  }
  return FALSE;
}

/* A value computed earlier in the same turn of the loop, in a block around the region's. */
static const PitonPyNode *find_outer_source(PitonMsFile *self, const PitonPyNode *backward,
                                            GHashTable *needed) {
  const PitonPyNode *loop = piton_py_find_loop(backward);

  for (const PitonPyNode *inner = backward->parent->parent;
       inner != NULL && inner != loop && inner != backward->scope;
       inner = piton_py_get_statement(inner)->parent->parent)
    for (const PitonPyNode *statement = piton_py_get_statement(inner)->parent->first;
         loop != NULL && statement->end <= inner->start; statement = statement->next)
      if (changes_any(needed, statement) && computes(self, statement))
        return statement;
  return NULL;
}

static const PitonPyNode *find_first(PitonMsFile *self, PitonMsRegion *region) {
  g_autoptr(GHashTable) needed = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GPtrArray) before = g_ptr_array_new();
  const PitonPyNode *backward = region->backward;
  gboolean is_looped = piton_py_find_loop(backward) != NULL;
  gboolean is_past = FALSE;

  for (const PitonPyNode *node = backward->parent->first; node != backward; node = node->next)
    g_ptr_array_add(before, (gpointer)node);
  add_reads(self, needed, backward);
  region->first = computes(self, backward->first->first->first) ? backward : NULL;
  for (guint i = before->len; i-- > 0;) {
    const PitonPyNode *statement = before->pdata[i];

    is_past |= ends_step(statement);
    /* Outside a loop, the model itself may be built in this block. */
    if (!is_looped && piton_ms_builds(self, statement))
      continue;
    if (!changes_any(needed, statement))
      continue;
    if (computes(self, statement) && is_past)
      return statement;
    if (computes(self, statement))
      region->first = statement;
    if (statement->kind == PITON_PY_ASSIGN && statement->first->kind == PITON_PY_NAME)
      g_hash_table_remove(needed, statement->first->name);
    add_reads(self, needed, statement);
  }
  return region->first == NULL ? backward : find_outer_source(self, backward, needed);
}

static const PitonPyNode *find_jump(const PitonPyNode *statement) {
  static const char *const words[] = {"return", "del",   "global", "nonlocal",
                                      "yield",  "await", NULL};

  PITON_PY_FOR_EACH(node, statement) {
    gboolean is_word = node->kind == PITON_PY_SIMPLE || node->kind == PITON_PY_UNARY;

    if (node->scope != statement->scope)
      continue;
    if ((is_word && g_strv_contains(words, node->name)) || node->kind == PITON_PY_ERROR ||
        node->kind == PITON_PY_ALIAS || node->kind == PITON_PY_FUNCTION ||
        piton_py_is(node, PITON_PY_NAME, "super"))
      return node;
    if (is_word && (g_str_equal(node->name, "break") || g_str_equal(node->name, "continue")) &&
        !piton_py_contains(statement, piton_py_find_loop(node)))
      return node;
  }
  return NULL;
}

/* Whether the name has a value after the statement or block, whichever way that takes. */
static gboolean assigns(const PitonPyNode *statement, const char *name) {
  switch (statement->kind) {
  case PITON_PY_BLOCK:
    PITON_PY_FOR_CHILDREN(inner, statement) {
      if (assigns(inner, name))
        return TRUE;
    }
    return FALSE;
  case PITON_PY_WITH:
    return assigns(statement->last, name);
  case PITON_PY_IF:
    return statement->last != statement->first->next && assigns(statement->first->next, name) &&
           assigns(statement->last, name);
  case PITON_PY_ASSIGN:
    PITON_PY_FOR_EACH(node, statement) {
      if (is_own(node, statement) && g_str_equal(node->name, name) && piton_py_is_target(node))
        return TRUE;
    }
    return FALSE;
  default:
    return FALSE;
  }
}

static gboolean is_inside(const PitonMsRegion *region, const PitonPyNode *node) {
  return node->start >= region->first->start && node->end <= region->backward->end;
}

/* Whether the region has given the name a value by the time that it gets to `place`. */
static gboolean is_assigned_by(const PitonMsRegion *region, const PitonPyNode *place,
                               const char *name) {
  for (const PitonPyNode *inner = place; is_inside(region, inner); inner = inner->parent) {
    const PitonPyNode *parent = inner->parent;

    if (inner->kind == PITON_PY_BLOCK &&
        (parent->kind == PITON_PY_FOR || parent->kind == PITON_PY_WITH))
      PITON_PY_FOR_EACH(node, parent->first) {
        if (piton_py_is(node, PITON_PY_NAME, name) && piton_py_is_target(node))
          return TRUE;
      }
    if (parent->kind != PITON_PY_BLOCK && parent->kind != PITON_PY_MODULE)
      continue;
    for (const PitonPyNode *other = parent->first; other != inner; other = other->next)
      if (is_inside(region, other) && assigns(other, name))
        return TRUE;
  }
  return FALSE;
}

/* Sorts a variable that the region assigns. FALSE if it may have no value to hand back. */
static gboolean sort_variable(PitonMsFile *self, PitonMsRegion *region,
                              const PitonPyVariable *variable) {
  gboolean is_input = FALSE;
  gboolean is_output = FALSE;
  gboolean is_bound_before = FALSE;

  PITON_PY_FOR_EACH(node, variable->scope) {
    if (!piton_py_is(node, PITON_PY_NAME, variable->name) || !is_read(node) ||
        piton_py_get_named(self->rewriter.module, node) != variable)
      continue;
    if (is_inside(region, node))
      is_input |= !is_assigned_by(region, node, variable->name);
    else
      is_output = TRUE;
  }
  PITON_PY_FOR_BINDINGS(binding, variable) {
    is_bound_before |=
        binding->node->start < region->first->start || variable->scope != region->first->scope;
  }
  is_input |= is_output && !is_assigned_by(region, region->backward, variable->name);
  if (is_input && is_bound_before)
    g_ptr_array_add(region->inputs, (gpointer)variable->name);
  /* An input's new value is wanted in the next turn. */
  if (is_output || (is_input && is_bound_before))
    g_ptr_array_add(region->outputs, (gpointer)variable->name);
  return !is_input || is_bound_before;
}

const PitonPyNode *piton_ms_find_region(PitonMsFile *self, PitonMsRegion *region) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  const PitonPyNode *obstacle = find_first(self, region);

  for (const PitonPyNode *statement = region->first;
       obstacle == NULL && statement != region->backward; statement = statement->next) {
    obstacle = find_jump(statement);
    PITON_PY_FOR_EACH(node, statement) {
      const PitonPyVariable *variable = is_own(node, statement) && piton_py_is_target(node)
                                            ? piton_py_get_named(self->rewriter.module, node)
                                            : NULL;

      if (variable != NULL && g_hash_table_add(seen, (gpointer)variable) &&
          !sort_variable(self, region, variable))
        return node;
    }
  }
  return obstacle;
}
