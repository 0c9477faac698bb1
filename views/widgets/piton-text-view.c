#include "views/widgets/piton-text-view.h"

G_DEFINE_TYPE(PitonTextView, piton_text_view, GTK_TYPE_TEXT_VIEW)

/* Given the place that it has, a widget lays out only the parts that have asked for it. */
static void settle(GtkWidget *bar) {
  GtkAllocation place;

  if (!gtk_widget_get_mapped(bar))
    return;
  gtk_widget_get_allocation(bar, &place);
  gtk_widget_size_allocate(bar, &place, -1);
}

void piton_text_view_settle_scroll_bars(GtkTextView *view) {
  GtkWidget *parent = gtk_widget_get_parent(GTK_WIDGET(view));

  if (!GTK_IS_SCROLLED_WINDOW(parent))
    return;
  settle(gtk_scrolled_window_get_hscrollbar(GTK_SCROLLED_WINDOW(parent)));
  settle(gtk_scrolled_window_get_vscrollbar(GTK_SCROLLED_WINDOW(parent)));
}

static void piton_text_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  GTK_WIDGET_CLASS(piton_text_view_parent_class)->snapshot(widget, snapshot);
  piton_text_view_settle_scroll_bars(GTK_TEXT_VIEW(widget));
}

static void piton_text_view_class_init(PitonTextViewClass *klass) {
  GTK_WIDGET_CLASS(klass)->snapshot = piton_text_view_snapshot;
}

static void piton_text_view_init(PitonTextView *self) {
}
