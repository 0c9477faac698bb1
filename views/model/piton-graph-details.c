#include <math.h>

#include "runtime/base/piton-error.h"
#include "runtime/layout/piton-card-text.h"
#include "views/model/piton-facts.h"
#include "views/model/piton-graph-details-private.h"
#include "views/model/piton-graph-weight.h"

#define MOST_ELEMENTS 8
#define MOST_CONSUMERS 6
#define MOST_BLOCKS 3
/* A node's first weight is surveyed unasked, up to this size. */
#define MOST_UNASKED_BYTES (32 << 20)

typedef struct {
  GtkBox *box;
  const PitonOutline *outline;
  const PitonGraph *graph;
  const PitonNode *node;
  gboolean has_open_weight;
} Writer;

char *piton_graph_details_dup_type(const PitonValue *value) {
  g_autofree char *shape = piton_shape_to_string(&value->shape);

  if (value->dtype == PITON_DTYPE_UNKNOWN)
    return value->shape.rank >= 0 ? g_steal_pointer(&shape) : g_strdup(_("unknown type"));
  return g_strdup_printf("%s, %s", piton_dtype_get_name(value->dtype), shape);
}

void piton_graph_details_add_rest(GtkBox *box, guint count) {
  guint rest = count - PITON_DETAILS_MOST_ROWS;

  if (count > PITON_DETAILS_MOST_ROWS)
    piton_facts_add_printf(box, "dim-label",
                           g_dngettext(GETTEXT_PACKAGE, "and %u more", "and %u more", rest), rest);
}

static GtkWidget *new_link(const char *text) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                   "single-line-mode", TRUE, "max-width-chars", 1, "xalign", 0.0, NULL);
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "tooltip-text", text, NULL);

  gtk_widget_add_css_class(button, "graph-link");
  piton_facts_set_name(button, "%s", text);
  return button;
}

void piton_graph_details_add_link(GtkBox *box, const char *text, const char *action, guint first,
                                  guint second) {
  GtkWidget *button = new_link(text);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(uu)", first, second);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
  gtk_box_append(box, button);
}

static void add_way(const Writer *self, GtkBox *box, const char *format, guint index) {
  const PitonNode *node = piton_graph_get_node(self->graph, index);
  g_autofree char *text = g_strdup_printf(format, node->name);

  piton_graph_details_add_link(box, text, "graph.go-to", PITON_SPOT_NODE, index);
}

static void add_consumers(const Writer *self, GtkBox *box, int value) {
  int producer = piton_graph_get_value(self->graph, value)->producer;
  guint count = 0;

  for (guint i = producer + 1; i < self->graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(self->graph, i);
    gboolean reads_it = FALSE;

    for (guint k = 0; k < node->n_inputs; k++)
      reads_it |= node->inputs[k] == value;
    if (reads_it && ++count <= MOST_CONSUMERS)
      add_way(self, box, _("To %s"), i);
  }
  if (count > MOST_CONSUMERS)
    piton_facts_add_printf(
        box, "caption dim-label",
        g_dngettext(GETTEXT_PACKAGE, "and %u more", "and %u more", count - MOST_CONSUMERS),
        count - MOST_CONSUMERS);
}

/* A tensor that a subgraph reads from outside goes by that subgraph's name. */
static char *dup_input_role(const PitonNode *node, guint index) {
  guint first = piton_node_find_captured(node, NULL);

  for (guint i = 0; index >= first && i < node->attrs.count; i++) {
    const PitonAttr *attr = &node->attrs.items[i];

    first += attr->kind == PITON_ATTR_GRAPH ? attr->graph->n_captured : 0;
    if (index < first)
      return g_strdup(attr->name);
  }
  return piton_op_look_dup_role(node, index);
}

static GtkBox *add_tensor(const Writer *self, const PitonValue *value, gboolean is_output,
                          guint index) {
  g_autofree char *role =
      is_output ? g_strdup_printf("#%u", index) : dup_input_role(self->node, index);
  g_autofree char *type = piton_graph_details_dup_type(value);
  GtkBox *lines = piton_facts_add_pair(self->box, role, value->name);
  PitonDeviceLayout layout;

  piton_facts_add_text(lines, type, "caption dim-label numeric");
  if (piton_om_get_layout(self->node, is_output, index, &layout)) {
    g_autofree char *shape = piton_shape_to_string(&layout.source_shape);

    if (piton_om_layout_is_tiled(&layout) && layout.source_shape.rank >= 0)
      piton_facts_add_printf(lines, "caption dim-label numeric", _("%s, from %s %s"), layout.layout,
                             layout.source_axes, shape);
    else
      piton_facts_add_text(lines, layout.layout, "caption dim-label");
  }
  return lines;
}

static void add_input(Writer *self, guint index) {
  const PitonValue *value =
      piton_graph_get_value(self->graph, self->outline->meanings[self->node->inputs[index]]);
  g_autofree char *elements = piton_card_text_dup_elements(value, MOST_ELEMENTS);
  GtkBox *lines = add_tensor(self, value, FALSE, index);

  if (elements != NULL) {
    piton_facts_add_printf(lines, "caption numeric", "= %s", elements);
  } else if (value->data != NULL && piton_shape_count(&value->shape) > 0) {
    gboolean is_open =
        !self->has_open_weight && g_bytes_get_size(value->data) <= MOST_UNASKED_BYTES;

    self->has_open_weight = TRUE;
    gtk_box_append(self->box,
                   piton_graph_weight_new(piton_weight_new(value, self->node, index), is_open));
  } else if (value->producer != PITON_NONE) {
    add_way(self, lines, _("From %s"), value->producer);
  }
}

static void add_attrs(const Writer *self) {
  const PitonAttrs *attrs = &self->node->attrs;
  guint count = 0;

  for (guint i = 0; i < attrs->count; i++) {
    g_autofree char *text = NULL;
    g_autofree char *link = NULL;
    GtkBox *lines;

    if (piton_om_is_note(&attrs->items[i]) || ++count > PITON_DETAILS_MOST_ROWS)
      continue;
    if (count == 1)
      piton_facts_add_heading(self->box, _("Attributes"));
    text = piton_attr_to_string(&attrs->items[i]);
    lines = piton_facts_add_pair(self->box, attrs->items[i].name, text);
    if (attrs->items[i].kind == PITON_ATTR_GRAPH) {
      link = g_strdup_printf(_("Enter %s"), attrs->items[i].name);
      piton_graph_details_add_link(lines, link, "graph.enter", i, 0);
    }
  }
  piton_graph_details_add_rest(self->box, count);
}

static void add_node(Writer *self) {
  const PitonNode *node = self->node;

  if (node->domain != NULL)
    piton_facts_add_pair(self->box, _("Domain"), node->domain);
  if (node->origins != NULL && node->origins[0] != NULL &&
      (node->origins[1] != NULL || !g_str_equal(node->origins[0], node->name))) {
    g_autofree char *origins = g_strjoinv("\n", node->origins);

    piton_facts_add_pair(self->box, _("Stands for"), origins);
  }
  add_attrs(self);
  if (node->n_inputs > 0)
    piton_facts_add_heading(self->box, _("Inputs"));
  for (guint i = 0; i < MIN(node->n_inputs, PITON_DETAILS_MOST_ROWS); i++)
    if (node->inputs[i] != PITON_NONE)
      add_input(self, i);
  piton_graph_details_add_rest(self->box, node->n_inputs);
  if (node->n_outputs > 0)
    piton_facts_add_heading(self->box, _("Outputs"));
  for (guint i = 0; i < MIN(node->n_outputs, PITON_DETAILS_MOST_ROWS); i++)
    if (node->outputs[i] != PITON_NONE)
      add_consumers(self,
                    add_tensor(self, piton_graph_get_value(self->graph, node->outputs[i]), TRUE, i),
                    node->outputs[i]);
  piton_graph_details_add_rest(self->box, node->n_outputs);
}

static void add_terminal(const Writer *self, int id) {
  const PitonValue *value = piton_graph_get_value(self->graph, id);
  g_autofree char *type = piton_graph_details_dup_type(value);
  GtkBox *lines = piton_facts_add_pair(self->box, _("Type"), type);

  for (int axis = 0; value->dim_names != NULL && axis < value->shape.rank; axis++) {
    g_autofree char *name = g_strdup_printf(_("Dimension %d"), axis);

    if (value->dim_names[axis][0] != '\0')
      piton_facts_add_pair(self->box, name, value->dim_names[axis]);
  }
  if (value->producer != PITON_NONE)
    add_way(self, lines, _("From %s"), value->producer);
  else
    add_consumers(self, lines, id);
}

static void add_block(const Writer *self, guint index) {
  const PitonBlock *block = piton_outline_get_block(self->outline, index);
  g_autofree char *count = g_strdup_printf("%u", block->end - block->first);

  piton_graph_details_add_link(piton_facts_add_pair(self->box, _("Operators"), count), _("Unfold"),
                               "graph.set-folded", index, FALSE);
  piton_facts_add_pair(self->box, _("First"),
                       piton_outline_get_node_at(self->outline, block->first)->name);
  piton_facts_add_pair(self->box, _("Last"),
                       piton_outline_get_node_at(self->outline, block->end - 1)->name);
  piton_graph_overview_add_types(self->box, self->graph, self->outline->order + block->first,
                                 block->end - block->first);
}

static void add_folds(const Writer *self, GtkBox *box, PitonSpot spot) {
  int block = piton_outline_get_parent(self->outline, spot);

  for (guint i = 0; i < MOST_BLOCKS && block != PITON_NONE; i++) {
    g_autofree char *title =
        piton_card_text_dup_title(piton_outline_get_block(self->outline, block));
    g_autofree char *text = g_strdup_printf(_("Fold %s"), title);

    piton_graph_details_add_link(box, text, "graph.set-folded", block, TRUE);
    block = piton_outline_get_block(self->outline, block)->parent;
  }
}

static void add_overlay(GtkBox *box, const PitonOverlay *overlay, const PitonDiagram *diagram,
                        PitonSpot spot) {
  g_autoptr(GString) notes = g_string_new(NULL);
  double value =
      piton_tint_read_card(overlay, diagram, piton_diagram_find_card(diagram, spot), notes);
  g_autofree char *text = isnan(value) ? NULL : piton_overlay_dup_text(overlay, value);
  GtkBox *lines = text != NULL ? piton_facts_add_pair(box, overlay->title, text) : NULL;

  if (lines != NULL && overlay->format != NULL && overlay->remark != NULL)
    piton_facts_add_text(lines, overlay->remark, "caption dim-label");
  if (notes->len > 0)
    piton_facts_add_text(box, notes->str, "report-note");
}

static void add_time_link(GtkBox *box) {
  GtkWidget *button = new_link(_("Estimate Its Time"));

  gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button),
                                          "graph.colour::" PITON_OVERLAY_TIME);
  gtk_box_append(box, button);
}

void piton_graph_details_fill(GtkBox *box, PitonGraphSheet *sheet, const PitonOverlay *times) {
  const char *const titles[] = {[PITON_SPOT_INPUT] = _("Input"),
                                [PITON_SPOT_OUTPUT] = _("Output"),
                                [PITON_SPOT_BLOCK] = _("Folded Block")};
  const PitonDiagram *diagram = piton_graph_sheet_get_diagram(sheet);
  PitonSpot spot = piton_graph_sheet_get_selected(sheet);
  const PitonOverlay *shown = piton_graph_sheet_get_overlay(sheet);
  Writer writer = {box, diagram->outline, diagram->graph};
  GtkBox *lines;

  if (spot.kind == PITON_SPOT_NONE) {
    piton_graph_overview_fill(box, piton_graph_sheet_get_model(sheet), diagram);
    return;
  }
  if (spot.kind == PITON_SPOT_NODE)
    writer.node = piton_graph_get_node(diagram->graph, spot.index);
  piton_facts_add_text(
      box, writer.node != NULL ? piton_op_look_get_type(writer.node) : titles[spot.kind],
      "title-4");
  lines = piton_facts_add_pair(box, _("Name"), piton_outline_get_name(writer.outline, spot));
  add_folds(&writer, lines, spot);
  if (shown != NULL)
    add_overlay(box, shown, diagram, spot);
  if (shown == NULL || !g_str_equal(shown->id, PITON_OVERLAY_TIME)) {
    if (times != NULL)
      add_overlay(box, times, diagram, spot);
    else if (writer.node != NULL)
      add_time_link(lines);
  }
  if (writer.node != NULL)
    add_node(&writer);
  else if (spot.kind == PITON_SPOT_BLOCK)
    add_block(&writer, spot.index);
  else
    add_terminal(&writer, g_array_index(spot.kind == PITON_SPOT_INPUT ? writer.graph->inputs
                                                                      : writer.graph->outputs,
                                        int, spot.index));
}
