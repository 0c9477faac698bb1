#pragma once

#include <gtk/gtk.h>

/* Takes the keyboard's focus away if it is inside `widget`, and says whether it was. */
gboolean piton_focus_release(GtkWidget *widget);
