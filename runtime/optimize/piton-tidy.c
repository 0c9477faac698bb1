/* Nodes whose result exists already: as their own input, or as another node's result. */
#include "runtime/base/piton-hash.h"
#include "runtime/ops/piton-op-private.h"
#include "runtime/optimize/piton-simplify-private.h"

typedef struct {
  PitonGraph *graph;
  int *stand_ins;    /* for each value, the one to read instead; else itself */
  guint8 *is_output; /* of the graph */
} Tidier;

static Tidier tidier_new(PitonGraph *graph) {
  Tidier self = {graph, g_new(int, graph->values->len + 1), g_new0(guint8, graph->values->len + 1)};

  for (int id = 0; id < (int)graph->values->len; id++)
    self.stand_ins[id] = id;
  for (guint i = 0; i < graph->outputs->len; i++)
    self.is_output[g_array_index(graph->outputs, int, i)] = TRUE;
  return self;
}

static void finish(Tidier *self) {
  for (guint i = 0; i < self->graph->outputs->len; i++) {
    int *id = &g_array_index(self->graph->outputs, int, i);

    *id = self->stand_ins[*id];
  }
  g_free(self->stand_ins);
  g_free(self->is_output);
}

static PitonNode *visit(const Tidier *self, guint index) {
  PitonNode *node = piton_graph_get_node(self->graph, index);

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != PITON_NONE)
      node->inputs[i] = self->stand_ins[node->inputs[i]];
  return node;
}

/* An output of the graph hands its name on, if the other has none that users know. */
static void replace(const Tidier *self, int id, int other_id) {
  PitonValue *value = piton_graph_get_value(self->graph, id);
  PitonValue *other = piton_graph_get_value(self->graph, other_id);

  if (self->is_output[id]) {
    if (self->is_output[other_id] || other->producer == PITON_NONE)
      return;
    g_free(other->name);
    g_strfreev(other->dim_names);
    other->name = g_strdup(value->name);
    other->dim_names = other->shape.rank == value->shape.rank ? g_strdupv(value->dim_names) : NULL;
    self->is_output[other_id] = TRUE;
  }
  self->stand_ins[id] = other_id;
}

static gboolean is_all(const PitonTensor *tensor, double number) {
  for (gint64 i = 0; tensor->data != NULL && i < piton_tensor_count(tensor); i++)
    if (piton_tensor_get_real(tensor, i) != number)
      return FALSE;
  return tensor->data != NULL;
}

static gboolean is_neutral(const PitonCall *call, guint input, double number) {
  const PitonShape *shape = &call->inputs[1 - input].shape;

  return is_all(&call->inputs[input], number) && shape->rank >= 0 &&
         piton_broadcast_fits(shape, &call->inputs[input].shape);
}

static gboolean keeps_order(const PitonNode *node) {
  const PitonAttr *perm = piton_attrs_find(&node->attrs, "perm", PITON_ATTR_INTS);

  for (guint i = 0; perm != NULL && i < perm->count; i++)
    if (perm->ints[i] != i)
      return FALSE;
  return perm != NULL;
}

static gboolean is_one_of(const PitonNode *node, const char *const *ops) {
  return node->domain == NULL && g_strv_contains(ops, node->op);
}

static gboolean passes_first_on(const PitonCall *call) {
  static const char *const joins[] = {"Identity", "Concat", "Sum", "Max", "Min", "Mean", NULL};
  static const char *const shapers[] = {"Reshape", "Flatten", "Squeeze", "Expand", "Tile", NULL};
  const PitonNode *node = call->node;
  const PitonTensor *x = &call->inputs[0];

  if (piton_node_is(node, "Dropout"))
    return piton_node_get_input(node, 2) == PITON_NONE || is_all(&call->inputs[2], 0);
  if (piton_node_is(node, "Cast"))
    return x->dtype != PITON_DTYPE_UNKNOWN && piton_call_get_int(call, "to", 0) == x->dtype;
  if (piton_node_is(node, "Transpose"))
    return keeps_order(node);
  if (piton_node_is(node, "Pad"))
    return node->n_inputs > 1 && is_all(&call->inputs[1], 0);
  if (is_one_of(node, shapers))
    return piton_shape_is_static(&x->shape) &&
           piton_shape_equal(&x->shape, &call->outputs[0].shape);
  return is_one_of(node, joins) && node->n_inputs == 1;
}

/* The input that is its result too. */
static int find_passed_on(const PitonGraph *graph, const PitonNode *node) {
  g_auto(PitonCall) call = piton_call_new(NULL, graph, node);
  gboolean commutes = piton_node_is(node, "Add") || piton_node_is(node, "Mul");
  double neutral = piton_node_is(node, "Mul") || piton_node_is(node, "Div");

  if (node->n_inputs == 2 &&
      (commutes || piton_node_is(node, "Sub") || piton_node_is(node, "Div"))) {
    if (is_neutral(&call, 1, neutral))
      return node->inputs[0];
    return commutes && is_neutral(&call, 0, neutral) ? node->inputs[1] : PITON_NONE;
  }
  return passes_first_on(&call) ? node->inputs[0] : PITON_NONE;
}

/* A Reshape that names all of its sizes does not care what shape it is given. */
static void skip_views(PitonGraph *graph, PitonNode *node) {
  static const char *const views[] = {"Reshape", "Flatten", "Squeeze", "Unsqueeze", NULL};
  int producer = piton_graph_get_value(graph, node->inputs[0])->producer;
  PitonTensor target = piton_value_view(piton_graph_get_value(graph, node->inputs[1]));

  for (gint64 i = 0; target.data != NULL && i < piton_tensor_count(&target); i++)
    if (piton_tensor_get_int(&target, i) == 0)
      return;
  if (target.data != NULL && producer != PITON_NONE &&
      is_one_of(piton_graph_get_node(graph, producer), views))
    node->inputs[0] = piton_graph_get_node(graph, producer)->inputs[0];
}

void piton_tidy_idle(PitonGraph *graph) {
  Tidier self = tidier_new(graph);

  for (guint i = 0; i < graph->nodes->len; i++) {
    PitonNode *node = visit(&self, i);
    int passed;

    if (piton_node_get_input(node, 0) == PITON_NONE || node->n_outputs == 0 ||
        node->outputs[0] == PITON_NONE)
      continue;
    if (piton_node_is(node, "Reshape") && piton_node_get_input(node, 1) != PITON_NONE)
      skip_views(graph, node);
    passed = find_passed_on(graph, node);
    if (passed != PITON_NONE)
      replace(&self, node->outputs[0], passed);
  }
  finish(&self);
}

static guint hash_constant(gconstpointer data) {
  return piton_hash_bytes(((const PitonValue *)data)->data);
}

static gboolean constants_equal(gconstpointer one, gconstpointer other) {
  const PitonValue *a = one;
  const PitonValue *b = other;

  return a->dtype == b->dtype && piton_shape_equal(&a->shape, &b->shape) &&
         g_bytes_equal(a->data, b->data);
}

static void merge_constants(const Tidier *self) {
  g_autoptr(GHashTable) seen = g_hash_table_new(hash_constant, constants_equal);

  for (int id = 0; id < (int)self->graph->values->len; id++) {
    PitonValue *value = piton_graph_get_value(self->graph, id);
    gpointer first = NULL;

    if (value->data == NULL)
      continue;
    if (g_hash_table_lookup_extended(seen, value, NULL, &first))
      replace(self, id, GPOINTER_TO_INT(first));
    else
      g_hash_table_insert(seen, value, GINT_TO_POINTER(id));
  }
}

static gboolean append_attr(GString *key, const PitonAttr *attr) {
  g_string_append_printf(key, "|%s %d %u ", attr->name, attr->kind, attr->count);
  if (attr->kind == PITON_ATTR_INT)
    g_string_append_len(key, (const char *)&attr->i, sizeof attr->i);
  else if (attr->kind == PITON_ATTR_FLOAT)
    g_string_append_len(key, (const char *)&attr->f, sizeof attr->f);
  else if (attr->kind == PITON_ATTR_STRING)
    g_string_append_len(key, attr->s, (gssize)strlen(attr->s) + 1);
  else if (attr->kind == PITON_ATTR_INTS)
    g_string_append_len(key, (const char *)attr->ints, (gssize)(attr->count * sizeof(gint64)));
  else if (attr->kind == PITON_ATTR_FLOATS)
    g_string_append_len(key, (const char *)attr->floats, (gssize)(attr->count * sizeof(float)));
  else
    return FALSE;
  return TRUE;
}

/* Alike for nodes that compute the same. NULL where that cannot be told. */
static GBytes *new_key(const PitonNode *node) {
  static const char *const by_chance[] = {"Bernoulli", "Dropout", "Multinomial", NULL};
  g_autoptr(GString) key = g_string_new(node->op);

  if (node->domain != NULL || g_str_has_prefix(node->op, "Random") || is_one_of(node, by_chance))
    return NULL;
  for (guint i = 0; i < node->n_inputs; i++)
    g_string_append_printf(key, " %d", node->inputs[i]);
  for (guint i = 0; i < node->n_outputs; i++)
    g_string_append_c(key, node->outputs[i] != PITON_NONE ? '+' : '-');
  for (guint i = 0; i < node->attrs.count; i++)
    if (!append_attr(key, &node->attrs.items[i]))
      return NULL;
  return g_string_free_to_bytes(g_steal_pointer(&key));
}

void piton_tidy_duplicates(PitonGraph *graph) {
  g_autoptr(GHashTable) seen =
      g_hash_table_new_full(piton_hash_bytes, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  Tidier self = tidier_new(graph);

  merge_constants(&self);
  for (guint i = 0; i < graph->nodes->len; i++) {
    PitonNode *node = visit(&self, i);
    g_autoptr(GBytes) key = new_key(node);
    const PitonNode *first = key != NULL ? g_hash_table_lookup(seen, key) : NULL;

    for (guint k = 0; first != NULL && k < node->n_outputs; k++)
      if (node->outputs[k] != PITON_NONE)
        replace(&self, node->outputs[k], first->outputs[k]);
    if (first == NULL && key != NULL)
      g_hash_table_insert(seen, g_steal_pointer(&key), node);
  }
  finish(&self);
}
