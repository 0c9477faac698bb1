#pragma once

#include "runtime/layout/piton-layout.h"
#include "runtime/layout/piton-op-look.h"
#include "runtime/layout/piton-outline.h"

/* A model as it is drawn: a card for each input, node or folded block, and output, in that order,
 * laid out. A node's weights are lines on its card. */

#define PITON_CARD_TITLE_SIZE 12.0
#define PITON_CARD_TITLE_HEIGHT 24.0
#define PITON_CARD_LINE_SIZE 10.0
#define PITON_CARD_LINE_HEIGHT 15.0
#define PITON_CARD_PADDING 8.0

typedef struct {
  PitonSpot spot;
  PitonFamily family;
  const char *title;
  const char *caption; /* the shapes of what leaves it, or NULL */
  guint first_line;
  guint n_lines;
} PitonCard;

typedef struct {
  const PitonGraph *graph;
  PitonOutline *outline;
  PitonCard *cards;
  guint *cards_by_place;
  GPtrArray *lines; /* const char * */
  /* PitonLayoutEdge. A net is a value's index; past those, it only makes one node wait for another.
   */
  GArray *edges;
  PitonLayout *layout; /* box i is card i */
  GHashTable *texts;
} PitonDiagram;

/* Unfolded. Borrows `graph`, which must outlive the diagram. */
PitonDiagram *piton_diagram_new(const PitonGraph *graph);
/* `folded` has a flag for each block, or is NULL. */
PitonDiagram *piton_diagram_new_folded(PitonOutline *outline, const guint8 *folded);
void piton_diagram_free(PitonDiagram *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PitonDiagram, piton_diagram_free)

const char *piton_diagram_get_name(const PitonDiagram *self, guint card);

/* These return a card, or PITON_NONE. */

/* The first input, or whatever is at the top. */
int piton_diagram_find_start(const PitonDiagram *self);
/* The spot's own, or that of the folded block around it. For an open block, its first. */
int piton_diagram_find_card(const PitonDiagram *self, PitonSpot spot);

typedef enum {
  PITON_STEP_PRODUCER,
  PITON_STEP_CONSUMER,
  PITON_STEP_LEFT,
  PITON_STEP_RIGHT,
} PitonStep;

/* Where an arrow key leads. Of several producers or consumers, the nearest. If `card` was reached
 * along an edge from `previous`, which may be PITON_NONE, left and right go round the others that
 * such a step could have reached. */
int piton_diagram_step(const PitonDiagram *self, guint card, int previous, PitonStep step);

/* The cards that feed a card, or that it feeds, as guints from left to right. */
GArray *piton_diagram_list_neighbours(const PitonDiagram *self, guint card, gboolean consumers);
