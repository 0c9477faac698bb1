#include "views/model/piton-facts.h"

#include "runtime/base/piton-error.h"
#include "views/widgets/piton-command-label.h"

#define MOST_CHARACTERS 1500
#define NAME_CHARACTERS 11

static GtkLabel *add_label(GtkBox *box, const char *text, const char *classes) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) shown = g_string_new(valid);
  g_auto(GStrv) names = g_strsplit(classes != NULL ? classes : "", " ", -1);
  GtkWidget *label;

  if (g_utf8_strlen(valid, -1) > MOST_CHARACTERS) {
    g_string_truncate(shown, g_utf8_offset_to_pointer(valid, MOST_CHARACTERS) - valid);
    g_string_append(shown, "…");
  }
  label = gtk_label_new(shown->str);
  gtk_label_set_xalign(GTK_LABEL(label), 0);
  gtk_widget_set_css_classes(label, (const char **)names);
  gtk_box_append(box, label);
  return GTK_LABEL(label);
}

GtkWidget *piton_facts_add_text(GtkBox *box, const char *text, const char *classes) {
  GtkLabel *label = add_label(box, text, classes);

  piton_command_label_keep_words(label);
  gtk_label_set_wrap(label, TRUE);
  gtk_label_set_wrap_mode(label, PANGO_WRAP_WORD_CHAR);
  gtk_label_set_max_width_chars(label, 1);
  gtk_label_set_yalign(label, 0);
  return GTK_WIDGET(label);
}

GtkWidget *piton_facts_add_printf(GtkBox *box, const char *classes, const char *format, ...) {
  g_autofree char *text = NULL;
  va_list arguments;

  va_start(arguments, format);
  text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return piton_facts_add_text(box, text, classes);
}

GtkWidget *piton_facts_add_line(GtkBox *box, const char *text, const char *classes) {
  GtkLabel *label = add_label(box, text, classes);

  gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_single_line_mode(label, TRUE);
  gtk_label_set_max_width_chars(label, 1);
  gtk_widget_set_hexpand(GTK_WIDGET(label), TRUE);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), gtk_label_get_text(label));
  return GTK_WIDGET(label);
}

void piton_facts_add_heading(GtkBox *box, const char *title) {
  gtk_widget_set_margin_top(piton_facts_add_text(box, title, "heading"), 10);
}

GtkBox *piton_facts_add_box(GtkBox *box, GtkOrientation orientation, int spacing) {
  GtkWidget *inner = gtk_box_new(orientation, spacing);

  gtk_box_append(box, inner);
  return GTK_BOX(inner);
}

/* A word too long for the column of names goes above its row, so that the values stay in line. */
static void add_name(GtkBox *pair, GtkBox *row, const char *name) {
  GtkWidget *label = piton_facts_add_text(row, name, "dim-label");
  const char *shown = gtk_label_get_text(GTK_LABEL(label));
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(label, shown);
  int column = 0;
  int width = 0;

  gtk_label_set_width_chars(GTK_LABEL(label), NAME_CHARACTERS);
  gtk_widget_measure(label, GTK_ORIENTATION_HORIZONTAL, -1, &column, NULL, NULL, NULL);
  pango_layout_set_width(layout, column * PANGO_SCALE);
  pango_layout_get_pixel_size(layout, &width, NULL);
  if (width <= column)
    return;
  gtk_box_reorder_child_after(pair, piton_facts_add_text(pair, name, "dim-label"), NULL);
  gtk_label_set_text(GTK_LABEL(label), "");
}

GtkBox *piton_facts_add_pair(GtkBox *box, const char *name, const char *value) {
  GtkBox *pair = piton_facts_add_box(box, GTK_ORIENTATION_VERTICAL, 0);
  GtkBox *row = piton_facts_add_box(pair, GTK_ORIENTATION_HORIZONTAL, 8);
  GtkBox *values;

  add_name(pair, row, name);
  values = piton_facts_add_box(row, GTK_ORIENTATION_VERTICAL, 1);
  gtk_widget_set_hexpand(GTK_WIDGET(values), TRUE);
  gtk_label_set_selectable(GTK_LABEL(piton_facts_add_text(values, value, NULL)), TRUE);
  return values;
}

void piton_facts_add_node_button(GtkBox *row, const char *action, const char *node) {
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", "find-location-symbolic", "has-frame", FALSE,
                   "valign", GTK_ALIGN_CENTER, "tooltip-text", _("Show in the Graph"), NULL);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", node);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
  piton_facts_set_name(button, _("Show %s"), node);
  gtk_box_append(row, button);
}

void piton_facts_clear(GtkBox *box) {
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(GTK_WIDGET(box))) != NULL)
    gtk_box_remove(box, child);
}

void piton_facts_set_name(gpointer widget, const char *format, ...) {
  g_autofree char *name = NULL;
  va_list arguments;

  va_start(arguments, format);
  name = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}
