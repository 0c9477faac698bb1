#include "runtime/layout/piton-diagram.h"

#include <math.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/formats/piton-om-device.h"
#include "runtime/layout/piton-card-text.h"

#define MOST_LINES 6
#define MOST_CAPTION_BYTES 36
#define MOST_BLOCK_TYPES 2
#define LEAST_WIDTH 56.0

typedef struct {
  PitonDiagram *diagram;
  int *sources;        /* for each value, the card that gives it */
  GHashTable *by_name; /* in a device model, the cards so far; else NULL */
  guint n_cards;
} Builder;

static const char *keep_text(PitonDiagram *self, const char *text) {
  g_autofree char *fitting = piton_card_text_dup_fitting(text);

  return piton_texts_keep(self->texts, fitting);
}

/* Takes `text`. */
static void add_line(PitonDiagram *self, PitonCard *card, char *text) {
  if (card->n_lines <= MOST_LINES) {
    g_ptr_array_add(self->lines,
                    (gpointer)keep_text(self, card->n_lines < MOST_LINES ? text : "…"));
    card->n_lines++;
  }
  g_free(text);
}

static PitonCard *add_card(Builder *builder, PitonSpot spot, PitonFamily family,
                           const char *title) {
  PitonDiagram *self = builder->diagram;
  PitonCard *card = &self->cards[builder->n_cards++];

  *card = (PitonCard){spot, family, keep_text(self, title), .first_line = self->lines->len};
  return card;
}

/* Connects something to the latest card, unless that is where it comes from. */
static void add_edge(Builder *builder, int from, guint net) {
  PitonLayoutEdge edge = {from, builder->n_cards - 1, net};

  if (from != PITON_NONE && edge.from != edge.to)
    g_array_append_val(builder->diagram->edges, edge);
}

/* Makes the node at `place` part of the latest card. */
static void connect_node(Builder *builder, guint place) {
  PitonDiagram *self = builder->diagram;
  const PitonNode *node = piton_outline_get_node_at(self->outline, place);
  const char *const *awaited = builder->by_name != NULL ? piton_om_get_awaited(node) : NULL;

  self->cards_by_place[place] = builder->n_cards - 1;
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != PITON_NONE)
      add_edge(builder, builder->sources[node->inputs[i]], node->inputs[i]);
  for (guint i = 0; awaited != NULL && awaited[i] != NULL; i++) {
    int from = GPOINTER_TO_INT(g_hash_table_lookup(builder->by_name, awaited[i])) - 1;

    add_edge(builder, from, self->graph->values->len + from);
  }
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE)
      builder->sources[node->outputs[i]] = (int)builder->n_cards - 1;
  if (builder->by_name != NULL)
    g_hash_table_insert(builder->by_name, node->name, GUINT_TO_POINTER(builder->n_cards));
}

static void add_node(Builder *builder, guint place) {
  PitonDiagram *self = builder->diagram;
  const PitonNode *node = piton_outline_get_node_at(self->outline, place);
  PitonCard *card = add_card(builder, (PitonSpot){PITON_SPOT_NODE, self->outline->order[place]},
                             piton_op_look_get_family(node), piton_op_look_get_type(node));
  guint n_fused = node->origins != NULL ? g_strv_length(node->origins) : 0;

  for (guint i = 0; i < node->n_inputs && card->n_lines <= MOST_LINES; i++)
    if (node->inputs[i] != PITON_NONE && builder->sources[node->inputs[i]] == PITON_NONE)
      add_line(self, card, piton_card_text_dup_weight(self->outline, node, i));
  for (guint i = 0; i < node->attrs.count; i++) {
    const PitonAttr *attr = &node->attrs.items[i];

    if (attr->kind == PITON_ATTR_GRAPH)
      add_line(self, card, g_strconcat("▸ ", attr->name, NULL));
    else if (attr->kind == PITON_ATTR_STRING && g_str_equal(attr->name, "activation") &&
             !g_str_equal(attr->s, "linear") && !g_str_equal(node->op, "Activation"))
      add_line(self, card, g_strconcat("+ ", attr->s, NULL));
  }
  if (n_fused > 1)
    add_line(
        self, card,
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u node fused", "%u nodes fused", n_fused),
                        n_fused));
  connect_node(builder, place);
}

static void add_block(Builder *builder, guint index) {
  PitonDiagram *self = builder->diagram;
  const PitonBlock *block = piton_outline_get_block(self->outline, index);
  g_autofree char *title = piton_card_text_dup_title(block);
  PitonCard *card =
      add_card(builder, (PitonSpot){PITON_SPOT_BLOCK, index}, PITON_FAMILY_BLOCK, title);
  guint count = block->end - block->first;

  add_line(
      self, card,
      g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u operator", "%u operators", count), count));
  add_line(self, card, piton_card_text_dup_contents(self->outline, block, MOST_BLOCK_TYPES));
  for (guint place = block->first; place < block->end; place++)
    connect_node(builder, place);
}

static void add_middle(Builder *builder, const guint8 *folded) {
  const PitonOutline *outline = builder->diagram->outline;

  for (guint place = 0; place < outline->n_places;) {
    int outermost = PITON_NONE;

    for (int block = outline->owners[place]; folded != NULL && block != PITON_NONE;
         block = piton_outline_get_block(outline, block)->parent)
      outermost = folded[block] ? block : outermost;
    if (outermost == PITON_NONE) {
      add_node(builder, place++);
    } else {
      add_block(builder, outermost);
      place = piton_outline_get_block(outline, outermost)->end;
    }
  }
}

/* A card's caption lists the different shapes that leave it, as far as there is room. */
static void add_captions(PitonDiagram *self) {
  g_autofree guint8 *is_seen = g_new0(guint8, self->graph->values->len + 1);

  for (guint i = 0; i < self->edges->len; i++) {
    const PitonLayoutEdge *edge = &g_array_index(self->edges, PitonLayoutEdge, i);
    PitonCard *card = &self->cards[edge->from];
    g_autofree char *shape = NULL;
    g_autofree char *both = NULL;

    if (edge->net >= self->graph->values->len || is_seen[edge->net])
      continue;
    is_seen[edge->net] = TRUE;
    shape = piton_card_text_dup_shape(self->graph, (int)edge->net);
    if (shape == NULL || (card->caption != NULL && (g_str_has_suffix(card->caption, shape) ||
                                                    g_str_has_suffix(card->caption, "…"))))
      continue;
    if (card->caption != NULL)
      both = g_strconcat(card->caption, ", ",
                         strlen(card->caption) + strlen(shape) > MOST_CAPTION_BYTES ? "…" : shape,
                         NULL);
    card->caption = keep_text(self, both != NULL ? both : shape);
  }
}

/* Arithmetic on shapes is often the longest path, but is not what the model is about. */
static gboolean works_on_shapes(const PitonDiagram *self, const PitonCard *card) {
  const PitonNode *node = card->spot.kind == PITON_SPOT_NODE
                              ? piton_graph_get_node(self->graph, card->spot.index)
                              : NULL;
  PitonDType dtype;

  if (node == NULL || node->n_outputs == 0 || node->outputs[0] == PITON_NONE)
    return FALSE;
  dtype = piton_graph_get_value(self->graph, node->outputs[0])->dtype;
  return dtype == PITON_DTYPE_I64 || dtype == PITON_DTYPE_I32;
}

static PitonLayoutBox measure_card(const PitonDiagram *self, const PitonCard *card) {
  double width = piton_card_text_measure(card->title) * PITON_CARD_TITLE_SIZE;
  PitonLayoutBox box = {.rect.height = PITON_CARD_TITLE_HEIGHT,
                        .is_minor = works_on_shapes(self, card)};

  for (guint i = 0; i < card->n_lines; i++)
    width = fmax(width, piton_card_text_measure(self->lines->pdata[card->first_line + i]) *
                            PITON_CARD_LINE_SIZE);
  /* An even width keeps the sides on whole pixels. */
  box.rect.width = 2 * ceil(fmax(width + 2 * PITON_CARD_PADDING, LEAST_WIDTH) / 2);
  if (card->n_lines > 0)
    box.rect.height += card->n_lines * PITON_CARD_LINE_HEIGHT + 6;
  if (card->caption != NULL)
    box.reach = ceil(piton_card_text_measure(card->caption) * PITON_CARD_LINE_SIZE) + 4;
  return box;
}

static void add_cards(Builder *builder, const guint8 *folded) {
  const PitonGraph *graph = builder->diagram->graph;

  for (guint i = 0; i < graph->values->len; i++)
    builder->sources[i] = PITON_NONE;
  for (guint i = 0; i < graph->inputs->len; i++) {
    builder->sources[g_array_index(graph->inputs, int, i)] = (int)i;
    add_card(builder, (PitonSpot){PITON_SPOT_INPUT, i}, PITON_FAMILY_TERMINAL,
             piton_graph_get_input(graph, i)->name);
  }
  add_middle(builder, folded);
  for (guint i = 0; i < graph->outputs->len; i++) {
    int value = g_array_index(graph->outputs, int, i);

    add_card(builder, (PitonSpot){PITON_SPOT_OUTPUT, i}, PITON_FAMILY_TERMINAL,
             piton_graph_get_output(graph, i)->name);
    add_edge(builder, builder->sources[value], value);
  }
  add_captions(builder->diagram);
}

PitonDiagram *piton_diagram_new_folded(PitonOutline *outline, const guint8 *folded) {
  const PitonGraph *graph = outline->graph;
  g_autofree int *sources = g_new(int, graph->values->len + 1);
  g_autoptr(GHashTable) by_name =
      graph->kind == PITON_GRAPH_DEVICE ? g_hash_table_new(piton_hash_text, g_str_equal) : NULL;
  PitonDiagram *self = g_new0(PitonDiagram, 1);
  Builder builder = {self, sources, by_name};
  PitonLayoutBox *boxes;

  self->graph = graph;
  self->outline = piton_outline_ref(outline);
  self->cards = g_new0(PitonCard, graph->inputs->len + outline->n_places + graph->outputs->len + 1);
  self->cards_by_place = g_new0(guint, outline->n_places + 1);
  self->lines = g_ptr_array_new();
  self->edges = g_array_new(FALSE, FALSE, sizeof(PitonLayoutEdge));
  self->texts = piton_texts_new();
  add_cards(&builder, folded);

  boxes = g_new(PitonLayoutBox, builder.n_cards + 1);
  for (guint i = 0; i < builder.n_cards; i++)
    boxes[i] = measure_card(self, &self->cards[i]);
  self->layout =
      piton_layout_new(boxes, builder.n_cards, (gpointer)self->edges->data, self->edges->len);
  return self;
}

PitonDiagram *piton_diagram_new(const PitonGraph *graph) {
  g_autoptr(PitonOutline) outline = piton_outline_new(graph);

  return piton_diagram_new_folded(outline, NULL);
}

void piton_diagram_free(PitonDiagram *self) {
  if (self == NULL)
    return;
  piton_outline_unref(self->outline);
  g_free(self->cards);
  g_free(self->cards_by_place);
  g_ptr_array_unref(self->lines);
  g_array_unref(self->edges);
  piton_layout_free(self->layout);
  g_hash_table_unref(self->texts);
  g_free(self);
}
