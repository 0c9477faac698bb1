#pragma once

#include <gtk/gtk.h>

/* Use this in place of GtkTextView. That one may measure its text while it is being drawn, which
 * moves the scroll bars after their layout: GTK then warns, and leaves them out of the frame. */
#define PITON_TYPE_TEXT_VIEW (piton_text_view_get_type())
G_DECLARE_DERIVABLE_TYPE(PitonTextView, piton_text_view, PITON, TEXT_VIEW, GtkTextView)

struct _PitonTextViewClass {
  GtkTextViewClass parent_class;
};

/* For a text view of another class to call at the end of its snapshot(). */
void piton_text_view_settle_scroll_bars(GtkTextView *view);
