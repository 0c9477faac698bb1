#include "views/widgets/piton-tab-fence.h"

/* In drag thresholds. Libadwaita tears a tab off at 4. */
#define LEEWAY 3

/* Not over the buttons at the bar's ends. */
static gboolean is_over_tabs(GtkWidget *bar, double x) {
  GtkWidget *part = gtk_widget_pick(bar, x, gtk_widget_get_height(bar) / 2.0, GTK_PICK_DEFAULT);

  while (part != NULL && !g_str_equal(gtk_widget_get_css_name(part), "tabbox"))
    part = gtk_widget_get_parent(part);
  return part != NULL;
}

static gboolean is_near_tabs(GtkWidget *bar, GdkEvent *event) {
  GtkNative *native = gtk_widget_get_native(bar);
  int threshold = 0;
  double left = 0;
  double top = 0;
  double x = 0;
  double y = 0;

  g_object_get(gtk_widget_get_settings(bar), "gtk-dnd-drag-threshold", &threshold, NULL);
  gdk_event_get_position(event, &x, &y);
  gtk_native_get_surface_transform(native, &left, &top);
  gtk_widget_translate_coordinates(GTK_WIDGET(native), bar, x - left, y - top, &x, &y);
  return y > -LEEWAY * threshold && y < gtk_widget_get_height(bar) + LEEWAY * threshold &&
         is_over_tabs(bar, x);
}

/* The tabs never learn that a drag has strayed. */
static gboolean on_event(GtkWidget *bar, GdkEvent *event) {
  return gdk_event_get_event_type(event) == GDK_MOTION_NOTIFY &&
         (gdk_event_get_modifier_state(event) & GDK_BUTTON1_MASK) != 0 && !is_near_tabs(bar, event);
}

void piton_tab_fence_attach(AdwTabBar *bar) {
  GtkEventController *events = gtk_event_controller_legacy_new();

  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), bar);
  gtk_widget_add_controller(GTK_WIDGET(bar), events);
}
