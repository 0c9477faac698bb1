#include "views/widgets/piton-focus.h"

gboolean piton_focus_release(GtkWidget *widget) {
  GtkRoot *root = gtk_widget_get_root(widget);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus(root) : NULL;

  if (focus == NULL || !gtk_widget_is_ancestor(focus, widget))
    return FALSE;
  gtk_root_set_focus(root, NULL);
  return TRUE;
}
