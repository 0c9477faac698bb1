#include "views/shell/piton-tooltip-guard.h"

#include <gtk/gtk.h>

static GtkWidget *tooltip; /* weak; a display has one */

static gboolean on_show(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                        gpointer user_data) {
  GtkWidget *widget = g_value_get_object(values);

  if (g_str_equal(G_OBJECT_TYPE_NAME(widget), "GtkTooltipWindow"))
    g_set_weak_pointer(&tooltip, widget);
  return TRUE;
}

/* GTK works out the corner from the last layout and the present style. So it is off the origin just
 * when the coming layout will shift the content, as the first one may too. */
static gboolean will_shift(GtkWidget *window) {
  GtkAllocation place;

  gtk_widget_get_allocation(window, &place);
  return place.x != 0 || place.y != 0;
}

static gboolean on_layout(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                          gpointer user_data) {
  if (tooltip != NULL && gtk_widget_get_mapped(tooltip) &&
      will_shift(gtk_widget_get_parent(tooltip)))
    gtk_widget_set_visible(tooltip, FALSE);
  return TRUE;
}

/* A hook sees every instance, and runs before GTK's own handlers. */
static void add_hook(GType type, const char *signal, GSignalEmissionHook hook) {
  g_autoptr(GTypeClass) klass = g_type_class_ref(type);

  g_signal_add_emission_hook(g_signal_lookup(signal, type), 0, hook, NULL, NULL);
}

void piton_tooltip_guard_install(void) {
  add_hook(GTK_TYPE_WIDGET, "show", on_show);
  add_hook(GDK_TYPE_SURFACE, "layout", on_layout);
}
