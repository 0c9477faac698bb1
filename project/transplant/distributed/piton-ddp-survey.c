#include "project/transplant/distributed/piton-distributed.h"

#include "runtime/base/piton-hash.h"

/* In front of a link's end, when the value only gets there inside an iterator. */
#define ITERATED '~'

static void link_places(PitonDdpTree *tree, const char *from, const char *to) {
  GHashTable *ends = from != NULL ? g_hash_table_lookup(tree->links, from) : NULL;

  if (from == NULL || to == NULL)
    return;
  if (ends == NULL) {
    ends = piton_texts_new();
    g_hash_table_insert(tree->links, g_strdup(from), ends);
  }
  g_hash_table_remove_all(tree->reached);
  g_hash_table_add(ends, g_strdup(to));
}

static GHashTable *find_reached(PitonDdpTree *tree, const char *from, gboolean through_iterators) {
  GHashTable *reached = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();

  g_ptr_array_add(queue, (gpointer)from);
  for (guint i = 0; i < queue->len; i++) {
    GHashTable *ends = g_hash_table_lookup(tree->links, queue->pdata[i]);
    GHashTableIter iter;
    char *end;

    if (ends == NULL)
      continue;
    g_hash_table_iter_init(&iter, ends);
    while (g_hash_table_iter_next(&iter, (gpointer *)&end, NULL)) {
      char *place = end + (end[0] == ITERATED);

      if ((place == end || through_iterators) && g_hash_table_add(reached, place))
        g_ptr_array_add(queue, place);
    }
  }
  return reached;
}

gboolean piton_ddp_reaches(PitonDdpTree *tree, const char *from, const char *to,
                           gboolean through_iterators) {
  g_autoptr(GHashTable) reached = NULL;

  if (from == NULL || to == NULL)
    return FALSE;
  /* The places that are not in the code are asked about for every name. */
  if (g_ascii_islower(from[0]) && !through_iterators) {
    if (!g_hash_table_contains(tree->reached, from))
      g_hash_table_insert(tree->reached, (gpointer)from, find_reached(tree, from, FALSE));
    reached = g_hash_table_ref(g_hash_table_lookup(tree->reached, from));
  } else {
    reached = find_reached(tree, from, through_iterators);
  }
  return g_str_equal(from, to) || g_hash_table_contains(reached, to);
}

static const char *get_variable_place(PitonDdpFile *self, const PitonPyNode *scope,
                                      const char *name) {
  return piton_rewriter_format(&self->rewriter, "=%s:%u:%d:%s", self->rewriter.source->name,
                               scope->start, scope->kind, name);
}

const char *piton_ddp_get_place(PitonDdpFile *self, const PitonPyNode *node) {
  PitonRewriter *rewriter = &self->rewriter;
  const PitonPyVariable *variable = piton_py_get_named(rewriter->module, node);

  if (variable != NULL)
    return get_variable_place(self, variable->scope, variable->name);
  if (piton_py_is(node, PITON_PY_ATTRIBUTE, NULL) &&
      piton_py_is(node->first, PITON_PY_NAME, "self"))
    return piton_rewriter_format(rewriter, ".%s", node->name);
  if (piton_rewriter_calls(rewriter, "Loaders", node))
    return piton_rewriter_format(rewriter, "@%s:%u", rewriter->source->name, node->start);
  if (piton_py_is(node, PITON_PY_CALL, NULL) && piton_py_is_path(node->first))
    return piton_rewriter_format(rewriter, "(%s)", node->first->name);
  return NULL;
}

static const char *get_item_place(PitonDdpFile *self, const char *place, guint index) {
  return place != NULL ? piton_rewriter_format(&self->rewriter, "%s[%u]", place, index) : NULL;
}

static gboolean is_iterator(PitonDdpFile *self, const PitonPyNode *node) {
  return node->kind == PITON_PY_CALL &&
         piton_rulebook_find(self->rewriter.source->rules, "Iterators", node->first->name) != NULL;
}

/* Links all that an iterable draws from. */
static void link_iterated(PitonDdpFile *self, const PitonPyNode *iterable, const char *to) {
  for (const PitonPyNode *node = iterable; node != NULL && to != NULL;) {
    if (is_iterator(self, node)) {
      node = piton_py_walk(node, iterable);
      continue;
    }
    link_places(self->tree, piton_ddp_get_place(self, node),
                piton_rewriter_format(&self->rewriter, "%c%s", ITERATED, to));
    node = piton_py_skip(node, iterable);
  }
}

static void link_value(PitonDdpFile *self, const PitonPyNode *value, const char *to) {
  guint index = 0;

  value = piton_py_ungroup(value);
  if (value == NULL)
    return;
  if (is_iterator(self, value))
    link_iterated(self, value, to);
  else if (value->kind != PITON_PY_TUPLE)
    link_places(self->tree, piton_ddp_get_place(self, value), to);
  else
    PITON_PY_FOR_CHILDREN(item, value) {
      link_places(self->tree, piton_ddp_get_place(self, item), get_item_place(self, to, index++));
    }
}

static void survey_assignment(PitonDdpFile *self, const PitonPyNode *target,
                              const PitonPyNode *value) {
  const char *place = piton_ddp_get_place(self, target);
  guint index = 0;

  if (target->kind == PITON_PY_TUPLE && piton_py_is(value, PITON_PY_TUPLE, NULL))
    for (const PitonPyNode *item = target->first, *given = value->first;
         item != NULL && given != NULL; item = item->next, given = given->next)
      survey_assignment(self, item, given);
  else if (target->kind == PITON_PY_TUPLE)
    PITON_PY_FOR_CHILDREN(item, target) {
      link_places(self->tree, get_item_place(self, piton_ddp_get_place(self, value), index++),
                  piton_ddp_get_place(self, item));
    }
  link_value(self, value, place);
  if (self->is_entry && target->kind == PITON_PY_NAME && piton_py_is(value, PITON_PY_CALL, NULL))
    g_ptr_array_add(self->tree->models, g_strdup(place));
  if (piton_rewriter_calls(&self->rewriter, "Loaders", value) &&
      piton_py_name_has_word(target->name, "test* val valid* valloader eval* dev"))
    link_places(self->tree, PITON_DDP_WHOLE, piton_ddp_get_place(self, value));
}

static void survey_function(PitonDdpFile *self, const PitonPyNode *function) {
  PitonRewriter *rewriter = &self->rewriter;
  gboolean is_method = function->scope->kind == PITON_PY_CLASS;
  const char *name =
      g_str_equal(function->name, "__init__") ? function->scope->name : function->name;
  const PitonPyNode *parameters = piton_py_find_child(function, PITON_PY_PARAMETERS);
  int index = -is_method;

  for (const PitonPyNode *node = parameters != NULL ? parameters->first : NULL; node != NULL;
       node = node->next, index++) {
    const char *place = get_variable_place(self, function, node->name);

    link_places(self->tree, piton_rewriter_format(rewriter, "(%s:%d", name, index), place);
    link_places(self->tree, piton_rewriter_format(rewriter, "(%s:%s", name, node->name), place);
  }
}

static const char *get_work_place(PitonDdpFile *self, const PitonPyNode *call) {
  /* model.train() is not the function of that name. */
  if (piton_py_get_receiver(call, "train") != NULL && call->first->next == NULL)
    return NULL;
  return piton_py_get_receiver(call, "backward") != NULL
             ? PITON_DDP_TRAINS
             : piton_rewriter_format(&self->rewriter, "!%s", call->first->name);
}

gboolean piton_ddp_trains(PitonDdpFile *self, const PitonPyNode *top) {
  PITON_PY_FOR_EACH(node, top) {
    if (node->kind == PITON_PY_CALL &&
        piton_ddp_reaches(self->tree, get_work_place(self, node), PITON_DDP_TRAINS, FALSE))
      return TRUE;
  }
  return FALSE;
}

static void survey_work(PitonDdpFile *self, const PitonPyNode *call) {
  const char *work = get_work_place(self, call);

  if (call->scope->kind == PITON_PY_FUNCTION)
    link_places(self->tree, piton_rewriter_format(&self->rewriter, "!%s", call->scope->name), work);
  for (const PitonPyNode *loop = piton_py_find_loop(call); loop != NULL;
       loop = piton_py_find_loop(loop))
    link_places(self->tree, piton_ddp_get_loop_place(self, loop), work);
}

const char *piton_ddp_get_loop_place(PitonDdpFile *self, const PitonPyNode *loop) {
  return piton_rewriter_format(&self->rewriter, "!%s:%u", self->rewriter.source->name, loop->start);
}

static void survey_optimizer(PitonDdpFile *self, const PitonPyNode *call) {
  const PitonPyNode *weights = piton_py_get_argument(call, 0, "params");
  const PitonPyNode *only = piton_py_get_only_value(self->rewriter.module, weights);

  weights = only != NULL ? only : weights;
  PITON_PY_FOR_EACH(node, weights) {
    const PitonPyNode *model = piton_py_get_receiver(node, NULL);

    if (model == NULL || !g_str_has_suffix(node->first->name, "parameters"))
      continue;
    while (model->kind == PITON_PY_ATTRIBUTE && !piton_py_is(model->first, PITON_PY_NAME, "self"))
      model = model->first;
    link_places(self->tree, piton_ddp_get_place(self, model), PITON_DDP_OPTIMIZED);
  }
}

static void survey_call(PitonDdpFile *self, const PitonPyNode *call) {
  PitonRewriter *rewriter = &self->rewriter;
  const char *name = call->first->name;
  const PitonPyNode *loop = piton_py_find_loop(call);
  int index = 0;

  for (const PitonPyNode *node = call->first->next; node != NULL; node = node->next, index++)
    if (node->kind == PITON_PY_KEYWORD)
      link_value(self, node->first, piton_rewriter_format(rewriter, "(%s:%s", name, node->name));
    else
      link_value(self, node, piton_rewriter_format(rewriter, "(%s:%d", name, index));
  survey_work(self, call);
  if (piton_rewriter_calls(rewriter, "Optimizers", call))
    survey_optimizer(self, call);
  else if (piton_py_name_has_word(name, "optimizer*") && piton_py_get_receiver(call, NULL) != NULL)
    link_places(self->tree, piton_ddp_get_place(self, call->first->first), PITON_DDP_OPTIMIZED);
  else if (piton_rewriter_calls(rewriter, "Loaders", call))
    g_ptr_array_add(self->tree->loaders, g_strdup(piton_ddp_get_place(self, call)));
  else if (piton_py_is(call->first, PITON_PY_NAME, "next") && loop != NULL && index > 0)
    link_iterated(self, call->first->next, piton_ddp_get_loop_place(self, loop));
  if (piton_rewriter_calls(rewriter, "Loaders", call) && !piton_ddp_can_shard(call))
    link_places(self->tree, PITON_DDP_WHOLE, piton_ddp_get_place(self, call));
  if (self->is_entry && piton_rewriter_calls(rewriter, "Distributing", call))
    self->tree->was_distributed = TRUE;
  if (piton_rewriter_calls(rewriter, "DataParallel", call) && call->parent->kind == PITON_PY_ASSIGN)
    link_places(self->tree, PITON_DDP_PARALLEL, piton_ddp_get_place(self, call->parent->first));
}

/* A module is known by its own name, and a package's __init__.py by its folder's. */
static char *dup_module_place(const char *file) {
  g_autofree char *folder = g_path_get_dirname(file);
  g_autofree char *name =
      g_path_get_basename(g_str_has_suffix(file, "__init__.py") ? folder : file);

  return g_strdup_printf("/%.*s", (int)strcspn(name, "."), name);
}

gboolean piton_ddp_is_imported(PitonDdpTree *tree, const char *file) {
  g_autofree char *from = dup_module_place(tree->entry);
  g_autofree char *to = dup_module_place(file);

  return !g_str_equal(from, to) && piton_ddp_reaches(tree, from, to, FALSE);
}

static void survey_import(PitonDdpFile *self, const PitonPyNode *alias) {
  g_autofree char *from = dup_module_place(self->rewriter.source->name);
  g_auto(GStrv) parts = g_strsplit(piton_py_get_imported(self->rewriter.module, alias), ".", -1);

  for (guint i = 0; parts[i] != NULL; i++)
    link_places(self->tree, from, piton_rewriter_format(&self->rewriter, "/%s", parts[i]));
}

void piton_ddp_survey(PitonDdpFile *self) {
  PITON_PY_FOR_EACH(node, self->rewriter.module->root) {
    if (node->kind == PITON_PY_ASSIGN)
      survey_assignment(self, piton_py_ungroup(node->first),
                        piton_py_ungroup(piton_py_get_value(node)));
    else if (node->kind == PITON_PY_ALIAS)
      survey_import(self, node);
    else if (node->kind == PITON_PY_FUNCTION)
      survey_function(self, node);
    else if (node->kind == PITON_PY_CALL)
      survey_call(self, node);
    else if (node->kind == PITON_PY_FOR)
      link_iterated(self, node->first->next, piton_ddp_get_loop_place(self, node));
    else if (piton_py_is(node, PITON_PY_SIMPLE, "return"))
      link_value(self, node->first,
                 piton_rewriter_format(&self->rewriter, "(%s)", node->scope->name));
  }
}

void piton_ddp_conclude(PitonDdpTree *tree) {
  for (guint i = 0; i < tree->models->len; i++) {
    const char *model = tree->models->pdata[i];

    if (!piton_ddp_reaches(tree, model, PITON_DDP_OPTIMIZED, FALSE))
      continue;
    tree->model_count += !piton_ddp_is_model(tree, model);
    link_places(tree, PITON_DDP_WRAPPED, model);
  }
  for (guint i = 0; i < tree->loaders->len; i++) {
    const char *loader = tree->loaders->pdata[i];
    gboolean shards = piton_ddp_reaches(tree, loader, PITON_DDP_TRAINS, TRUE) &&
                      !piton_ddp_reaches(tree, PITON_DDP_WHOLE, loader, FALSE);

    link_places(tree, shards ? PITON_DDP_SHARDED : PITON_DDP_WHOLE, loader);
    tree->has_loader |= shards;
  }
}

gboolean piton_ddp_is_model(PitonDdpTree *tree, const char *place) {
  GHashTable *models = g_hash_table_lookup(tree->links, PITON_DDP_WRAPPED);

  return models != NULL && place != NULL && g_hash_table_contains(models, place);
}
