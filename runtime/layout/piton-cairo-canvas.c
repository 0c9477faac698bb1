#include "runtime/layout/piton-cairo-canvas.h"

#include <pango/pangocairo.h>

#include "runtime/base/piton-hash.h"

/* Text is shaped at this size and scaled, so that it keeps its proportions at every zoom. */
#define SHAPED_SIZE 12.0

typedef struct {
  PitonCanvas parent;
  cairo_t *cr;
  PangoContext *context;
  GHashTable *layouts; /* by text: a graph says "Conv" very often */
} CairoCanvas;

static cairo_t *get_cairo(PitonCanvas *canvas) {
  return ((CairoCanvas *)canvas)->cr;
}

void piton_cairo_set_colour(cairo_t *cr, guint32 colour) {
  cairo_set_source_rgb(cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                       (colour & 0xff) / 255.0);
}

static void move_to(PitonCanvas *canvas, double x, double y) {
  cairo_move_to(get_cairo(canvas), x, y);
}

static void line_to(PitonCanvas *canvas, double x, double y) {
  cairo_line_to(get_cairo(canvas), x, y);
}

static void curve_to(PitonCanvas *canvas, double x1, double y1, double x2, double y2, double x,
                     double y) {
  cairo_curve_to(get_cairo(canvas), x1, y1, x2, y2, x, y);
}

static void stroke(PitonCanvas *canvas, guint32 colour, double width) {
  piton_cairo_set_colour(get_cairo(canvas), colour);
  cairo_set_line_width(get_cairo(canvas), width);
  cairo_stroke(get_cairo(canvas));
}

static void fill(PitonCanvas *canvas, guint32 colour) {
  piton_cairo_set_colour(get_cairo(canvas), colour);
  cairo_fill(get_cairo(canvas));
}

/* Text that turns out wider than its room is narrowed. */
static void show_text(PitonCanvas *canvas, const char *text, const PitonRect *room,
                      const PitonTextStyle *style) {
  CairoCanvas *self = (CairoCanvas *)canvas;
  PangoLayout *layout = g_hash_table_lookup(self->layouts, text);
  double scale = style->size / SHAPED_SIZE;
  double natural;
  double width;
  int units = 0;

  if (layout == NULL) {
    layout = pango_layout_new(self->context);
    pango_layout_set_text(layout, text, -1);
    g_hash_table_insert(self->layouts, g_strdup(text), layout);
  }
  pango_layout_get_size(layout, &units, NULL);
  if (units == 0)
    return;
  natural = pango_units_to_double(units);
  width = MIN(natural * scale, room->width);

  cairo_save(self->cr);
  cairo_translate(self->cr, room->x + (style->centred ? (room->width - width) / 2 : 0),
                  room->y + room->height / 2 + 0.35 * style->size);
  cairo_scale(self->cr, width / natural, scale);
  piton_cairo_set_colour(self->cr, style->colour);
  cairo_move_to(self->cr, 0, 0);
  pango_cairo_show_layout_line(self->cr, pango_layout_get_line_readonly(layout, 0));
  cairo_new_path(self->cr);
  cairo_restore(self->cr);
}

static PangoContext *create_context(const char *font_family) {
  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  PangoFontDescription *font = pango_font_description_new();
  cairo_font_options_t *options = cairo_font_options_create();

  pango_font_description_set_family(font, font_family);
  pango_font_description_set_absolute_size(font, SHAPED_SIZE * PANGO_SCALE);
  pango_context_set_font_description(context, font);
  pango_font_description_free(font);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);
  pango_context_set_round_glyph_positions(context, FALSE);
  return context;
}

void piton_cairo_canvas_paint(cairo_t *cr, const char *font_family, PitonPaintFunc paint,
                              gconstpointer user_data) {
  CairoCanvas self = {
      .parent = {move_to, line_to, curve_to, stroke, fill, show_text},
      .cr = cr,
      .context = create_context(font_family),
      .layouts = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_object_unref),
  };

  paint(&self.parent, user_data);
  g_hash_table_unref(self.layouts);
  g_object_unref(self.context);
}
