/* Finds spots by name, by text, and by what they are in another graph. */
#include "runtime/layout/piton-outline.h"

#include "runtime/base/piton-hash.h"

/* Decides on one name that a spot goes by. */
typedef gboolean (*Matcher)(const char *name, gconstpointer wanted);

typedef enum {
  BY_NAME = 1 << 0,
  BY_ORIGINS = 1 << 1,
  BY_RESULTS = 1 << 2,
  BY_TYPE_AND_WEIGHTS = 1 << 3,
  BY_SUBGRAPHS = 1 << 4,
} Names;

typedef struct {
  Matcher matches;
  gconstpointer wanted;
  Names names;
} Query;

static gboolean is_equal(const char *name, gconstpointer wanted) {
  return g_str_equal(name, wanted);
}

static gboolean has_part(const char *name, gconstpointer wanted) {
  return strcasestr(name, wanted) != NULL;
}

static gboolean is_among(const char *name, gconstpointer wanted) {
  return g_hash_table_contains((GHashTable *)wanted, name);
}

static gboolean collect(const char *name, gconstpointer names) {
  g_hash_table_add((GHashTable *)names, (gpointer)name);
  return FALSE;
}

static gboolean ask_node(const Query *query, const PitonGraph *graph, const PitonNode *node);

static gboolean ask_subgraphs(const Query *query, const PitonNode *node) {
  for (guint i = 0; i < node->attrs.count; i++) {
    const PitonAttr *attr = &node->attrs.items[i];

    for (guint k = 0; attr->kind == PITON_ATTR_GRAPH && k < attr->graph->nodes->len; k++)
      if (ask_node(query, attr->graph, piton_graph_get_node(attr->graph, k)))
        return TRUE;
  }
  return FALSE;
}

static gboolean ask_values(const Query *query, const PitonGraph *graph, const int *ids, guint count,
                           gboolean only_weights) {
  for (guint i = 0; i < count; i++) {
    const PitonValue *value = ids[i] != PITON_NONE ? piton_graph_get_value(graph, ids[i]) : NULL;

    if (value != NULL && (!only_weights || value->data != NULL) &&
        query->matches(value->name, query->wanted))
      return TRUE;
  }
  return FALSE;
}

static gboolean ask_node(const Query *query, const PitonGraph *graph, const PitonNode *node) {
  gboolean found = (query->names & BY_NAME) && query->matches(node->name, query->wanted);

  for (guint i = 0; (query->names & BY_ORIGINS) && node->origins && node->origins[i]; i++)
    found |= query->matches(node->origins[i], query->wanted);
  if (!found && (query->names & BY_RESULTS))
    found = ask_values(query, graph, node->outputs, node->n_outputs, FALSE);
  if (!found && (query->names & BY_TYPE_AND_WEIGHTS))
    found = query->matches(node->op, query->wanted) ||
            ask_values(query, graph, node->inputs, node->n_inputs, TRUE);
  return found || ((query->names & BY_SUBGRAPHS) && ask_subgraphs(query, node));
}

static void ask_ends(const PitonOutline *self, const Query *query, PitonSpotKind kind,
                     GArray *spots) {
  const GArray *ends = kind == PITON_SPOT_INPUT ? self->graph->inputs : self->graph->outputs;

  for (PitonSpot spot = {kind}; (query->names & BY_NAME) && spot.index < ends->len; spot.index++)
    if (query->matches(piton_outline_get_name(self, spot), query->wanted))
      g_array_append_val(spots, spot);
}

static GArray *ask_all(const PitonOutline *self, const Query *query) {
  g_autofree guint8 *is_found = g_new0(guint8, self->n_places + 1);
  GArray *spots = g_array_new(FALSE, FALSE, sizeof(PitonSpot));

  ask_ends(self, query, PITON_SPOT_INPUT, spots);
  for (guint i = 0; i < self->graph->nodes->len; i++)
    is_found[self->places[i]] |= ask_node(query, self->graph, piton_graph_get_node(self->graph, i));
  for (guint place = 0; place < self->n_places; place++)
    if (is_found[place])
      g_array_append_vals(spots, &(PitonSpot){PITON_SPOT_NODE, self->order[place]}, 1);
  ask_ends(self, query, PITON_SPOT_OUTPUT, spots);
  return spots;
}

const char *piton_outline_get_name(const PitonOutline *self, PitonSpot spot) {
  switch (spot.kind) {
  case PITON_SPOT_INPUT:
    return piton_graph_get_input(self->graph, spot.index)->name;
  case PITON_SPOT_NODE:
    return piton_graph_get_node(self->graph, spot.index)->name;
  case PITON_SPOT_OUTPUT:
    return piton_graph_get_output(self->graph, spot.index)->name;
  case PITON_SPOT_BLOCK:
    return piton_outline_get_block(self, spot.index)->title;
  default:
    return NULL;
  }
}

int piton_outline_get_parent(const PitonOutline *self, PitonSpot spot) {
  if (spot.kind == PITON_SPOT_BLOCK)
    return piton_outline_get_block(self, spot.index)->parent;
  return spot.kind == PITON_SPOT_NODE ? self->owners[self->places[spot.index]] : PITON_NONE;
}

PitonSpot piton_outline_find(const PitonOutline *self, const char *name) {
  static const Names tries[] = {BY_NAME, BY_ORIGINS, BY_RESULTS,
                                BY_NAME | BY_ORIGINS | BY_SUBGRAPHS};

  for (guint i = 0; i < G_N_ELEMENTS(tries); i++) {
    g_autoptr(GArray) spots = ask_all(self, &(Query){is_equal, name, tries[i]});

    if (spots->len > 0)
      return g_array_index(spots, PitonSpot, 0);
  }
  return (PitonSpot){PITON_SPOT_NONE};
}

GArray *piton_outline_search(const PitonOutline *self, const char *text) {
  return ask_all(self,
                 &(Query){has_part, text,
                          BY_NAME | BY_ORIGINS | BY_RESULTS | BY_TYPE_AND_WEIGHTS | BY_SUBGRAPHS});
}

static GArray *link_by(const PitonOutline *self, const PitonOutline *other, PitonSpot spot,
                       Names names) {
  g_autoptr(GHashTable) wanted = g_hash_table_new(piton_hash_text, g_str_equal);
  Query collector = {collect, wanted, names};

  if (spot.kind == PITON_SPOT_BLOCK) {
    const PitonBlock *block = piton_outline_get_block(other, spot.index);

    for (guint place = block->first; place < block->end; place++)
      ask_node(&collector, other->graph, piton_outline_get_node_at(other, place));
  } else if (spot.kind == PITON_SPOT_NODE) {
    ask_node(&collector, other->graph, piton_graph_get_node(other->graph, spot.index));
  } else if (spot.kind == PITON_SPOT_INPUT) {
    collect(piton_outline_get_name(other, spot), wanted);
  }
  return ask_all(self, &(Query){is_among, wanted, names});
}

GArray *piton_outline_link(const PitonOutline *self, const PitonOutline *other, PitonSpot spot) {
  GArray *spots = link_by(self, other, spot, BY_NAME | BY_ORIGINS);

  /* atc renames the outputs, but keeps their order. */
  if (spot.kind == PITON_SPOT_OUTPUT && self->graph->outputs->len == other->graph->outputs->len)
    g_array_append_val(spots, spot);
  if (spots->len > 0)
    return spots;
  g_array_unref(spots);
  return link_by(self, other, spot, BY_RESULTS);
}
