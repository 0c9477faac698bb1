#include "runtime/layout/piton-overlay.h"

#include <math.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

static void free_entry(gpointer entry) {
  g_free(((PitonOverlayEntry *)entry)->note);
  g_free(entry);
}

static void clear_class(gpointer class) {
  g_free(((PitonOverlayClass *)class)->label);
}

static void clear_overlay(gpointer data) {
  PitonOverlay *self = data;

  g_free(self->id);
  g_free(self->title);
  g_free(self->remark);
  g_array_unref(self->classes);
  g_hash_table_unref(self->entries);
}

PitonOverlay *piton_overlay_new_scale(const char *id, const char *title, PitonOverlayFlags flags,
                                      PitonOverlayFormat format) {
  PitonOverlay *self = g_atomic_rc_box_new0(PitonOverlay);

  self->id = g_strdup(id);
  self->title = g_strdup(title);
  self->flags = flags;
  self->format = format;
  self->classes = g_array_new(FALSE, FALSE, sizeof(PitonOverlayClass));
  g_array_set_clear_func(self->classes, clear_class);
  self->entries = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, free_entry);
  return self;
}

PitonOverlay *piton_overlay_new_classes(const char *id, const char *title) {
  return piton_overlay_new_scale(id, title, PITON_OVERLAY_LARGEST, NULL);
}

static char *format_time(double microseconds) {
  if (microseconds >= 999500)
    return g_strdup_printf(_("%.2f s"), microseconds / 1e6);
  if (microseconds >= 999.5)
    return g_strdup_printf(_("%.3g ms"), microseconds / 1e3);
  return g_strdup_printf(_("%.3g µs"), microseconds);
}

PitonOverlay *piton_overlay_new_time(const char *source) {
  PitonOverlay *self =
      piton_overlay_new_scale(PITON_OVERLAY_TIME, _("Time"), PITON_OVERLAY_SUMMED, format_time);

  if (g_str_equal(source, "device"))
    piton_overlay_set_remark(self, _("Measured on a device"));
  else if (g_str_equal(source, "estimated"))
    piton_overlay_set_remark(self, _("Estimated by a cost model, not measured"));
  else
    piton_overlay_set_remark(self, _("Simulated on this CPU, not an NPU's"));
  return self;
}

PitonOverlay *piton_overlay_ref(PitonOverlay *self) {
  return g_atomic_rc_box_acquire(self);
}

void piton_overlay_unref(PitonOverlay *self) {
  g_atomic_rc_box_release_full(self, clear_overlay);
}

guint piton_overlay_add_class(PitonOverlay *self, const char *label, guint32 colour) {
  g_array_append_vals(self->classes, &(PitonOverlayClass){g_strdup(label), colour}, 1);
  return self->classes->len - 1;
}

void piton_overlay_set_remark(PitonOverlay *self, const char *remark) {
  g_free(self->remark);
  self->remark = g_strdup(remark);
}

void piton_overlay_add(PitonOverlay *self, const char *name, double value, const char *note) {
  PitonOverlayEntry *entry = g_hash_table_lookup(self->entries, name);

  if (isnan(value))
    return;
  g_return_if_fail(self->format != NULL || (value >= 0 && value < self->classes->len));
  if (entry == NULL) {
    entry = g_new(PitonOverlayEntry, 1);
    *entry = (PitonOverlayEntry){NAN};
    g_hash_table_insert(self->entries, g_strdup(name), entry);
  }
  entry->value = piton_overlay_merge(self, entry->value, value);
  if (note != NULL) {
    g_autofree char *earlier = entry->note;

    entry->note = earlier != NULL ? g_strconcat(earlier, "\n", note, NULL) : g_strdup(note);
  }
}

double piton_overlay_get(const PitonOverlay *self, const char *name, GString *notes) {
  const PitonOverlayEntry *entry = g_hash_table_lookup(self->entries, name);

  if (entry == NULL)
    return NAN;
  if (notes != NULL && entry->note != NULL)
    g_string_append_printf(notes, "%s%s", notes->len > 0 ? "\n" : "", entry->note);
  return entry->value;
}

double piton_overlay_get_for_node(const PitonOverlay *self, const PitonNode *node, GString *notes) {
  double value = piton_overlay_get(self, node->name, notes);

  /* atc names one source node on several of its own, each of which has its own time. */
  if (!isnan(value) && (self->flags & PITON_OVERLAY_SUMMED))
    return value;
  for (guint i = 0; node->origins != NULL && node->origins[i] != NULL; i++)
    if (!g_str_equal(node->origins[i], node->name))
      value = piton_overlay_merge(self, value, piton_overlay_get(self, node->origins[i], notes));
  return value;
}

double piton_overlay_merge(const PitonOverlay *self, double first, double second) {
  if ((self->flags & PITON_OVERLAY_SUMMED) && !isnan(first) && !isnan(second))
    return first + second;
  return fmax(first, second);
}

char *piton_overlay_dup_text(const PitonOverlay *self, double value) {
  if (self->format != NULL)
    return self->format(value);
  return g_strdup(g_array_index(self->classes, PitonOverlayClass, (guint)value).label);
}

guint32 piton_overlay_get_heat(double share) {
  static const guint32 stops[] = {0xfbf0c8, 0xf9c55e, 0xee7b30, 0xa51d2d};
  double place = fmin(fmax(share, 0), 1) * (G_N_ELEMENTS(stops) - 1);
  guint low = MIN((guint)place, G_N_ELEMENTS(stops) - 2);
  guint32 colour = 0;

  for (int shift = 0; shift < 24; shift += 8) {
    double from = stops[low] >> shift & 0xff;
    double to = stops[low + 1] >> shift & 0xff;

    colour |= (guint32)lround(from + (to - from) * (place - low)) << shift;
  }
  return colour;
}
