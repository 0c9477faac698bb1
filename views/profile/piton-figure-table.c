#include "views/profile/piton-figure-table.h"

#include <math.h>

#include "views/profile/piton-profile-parts.h"
#include "views/widgets/piton-focus.h"

G_DECLARE_FINAL_TYPE(PitonFigureRow, piton_figure_row, PITON, FIGURE_ROW, GObject)

struct _PitonFigureRow {
  GObject parent_instance;

  cJSON *json;
};

struct _PitonFigureTable {
  AdwBin parent_instance;

  GtkColumnView *view;
  GtkWidget *no_match;
  GListStore *rows;
  GtkFilter *filter;
  GtkSingleSelection *selection;
  GStrv words;
  const PitonFigureColumn *columns;
};

static guint selection_changed_signal, activated_signal;

G_DEFINE_FINAL_TYPE(PitonFigureRow, piton_figure_row, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE(PitonFigureTable, piton_figure_table, ADW_TYPE_BIN)

static void piton_figure_row_finalize(GObject *object) {
  cJSON_Delete(PITON_FIGURE_ROW(object)->json);
  G_OBJECT_CLASS(piton_figure_row_parent_class)->finalize(object);
}

static void piton_figure_row_class_init(PitonFigureRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = piton_figure_row_finalize;
}

static void piton_figure_row_init(PitonFigureRow *self) {
}

static char *dup_cell(const cJSON *row, const PitonFigureColumn *column) {
  double number = PITON_NUMBER(row, column->key);

  if (piton_json_get(row, column->key) == NULL)
    return g_strdup("");
  if (column->format != NULL)
    return column->format(row, column->key);
  switch (column->kind) {
  case PITON_COLUMN_TEXT:
    return g_strdup(PITON_TEXT(row, column->key));
  case PITON_COLUMN_BOUND:
    return g_strdup_printf("%s %.0f%%", piton_verdict_describe_pipe(PITON_TEXT(row, column->key)),
                           100 * PITON_NUMBER(row, "bound_ratio"));
  case PITON_COLUMN_COUNT:
    return g_strdup_printf(number == floor(number) ? "%.0f" : "%.1f", number);
  case PITON_COLUMN_TIME:
    return g_strdup(piton_figure_us(number).text);
  case PITON_COLUMN_CHANGE:
    return g_strdup(piton_figure_change(number).text);
  default:
    return g_strdup_printf("×%.2f", number);
  }
}

static gboolean is_number(const PitonFigureColumn *column) {
  return column->kind >= PITON_COLUMN_COUNT;
}

static void set_up_cell(GtkListItemFactory *factory, GtkListItem *item,
                        const PitonFigureColumn *column) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", is_number(column) ? 1.0 : 0.0,
                                  "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "single-line-mode", TRUE,
                                  "max-width-chars", 1, "hexpand", TRUE, NULL);

  gtk_widget_add_css_class(label, "numeric");
  gtk_list_item_set_child(item, label);
}

static void bind_cell(GtkListItemFactory *factory, GtkListItem *item,
                      const PitonFigureColumn *column) {
  const cJSON *row = PITON_FIGURE_ROW(gtk_list_item_get_item(item))->json;
  g_autofree char *text = dup_cell(row, column);

  if (column->style_key != NULL)
    gtk_widget_set_css_classes(
        gtk_list_item_get_child(item),
        (const char *[]){piton_json_get_string(row, column->style_key, NULL), NULL});
  gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), text);
}

/* A first click puts the largest number first. */
static int compare_rows(gconstpointer a, gconstpointer b, gpointer user_data) {
  const cJSON *first = ((const PitonFigureRow *)a)->json,
              *second = ((const PitonFigureRow *)b)->json;
  const PitonFigureColumn *column = user_data;
  const char *key = column->kind == PITON_COLUMN_BOUND ? "bound_ratio" : column->key;
  int order = g_ascii_strcasecmp(PITON_TEXT(first, column->key), PITON_TEXT(second, column->key));
  double difference = PITON_NUMBER(second, key) - PITON_NUMBER(first, key);

  return gtk_ordering_from_cmpfunc(order != 0 ? order : (difference > 0) - (difference < 0));
}

static gboolean has_word(const cJSON *row, const char *word) {
  for (const cJSON *member = row->child; member != NULL; member = member->next)
    if (cJSON_IsString(member) && strcasestr(member->valuestring, word) != NULL)
      return TRUE;
  return strcasestr(piton_verdict_describe_pipe(PITON_TEXT(row, "bound")), word) != NULL;
}

static gboolean is_shown(gpointer row, gpointer user_data) {
  const PitonFigureTable *self = user_data;

  for (guint i = 0; self->words != NULL && self->words[i] != NULL; i++)
    if (!has_word(PITON_FIGURE_ROW(row)->json, self->words[i]))
      return FALSE;
  return TRUE;
}

static void on_selected(PitonFigureTable *self) {
  g_signal_emit(self, selection_changed_signal, 0);
}

static void on_activated(PitonFigureTable *self, guint position) {
  gtk_single_selection_set_selected(self->selection, position);
  g_signal_emit(self, activated_signal, 0);
}

static void piton_figure_table_finalize(GObject *object) {
  g_strfreev(PITON_FIGURE_TABLE(object)->words);
  G_OBJECT_CLASS(piton_figure_table_parent_class)->finalize(object);
}

static void piton_figure_table_dispose(GObject *object) {
  PitonFigureTable *self = PITON_FIGURE_TABLE(object);

  if (self->selection != NULL)
    g_signal_handlers_disconnect_by_data(self->selection, self);
  self->selection = NULL;
  G_OBJECT_CLASS(piton_figure_table_parent_class)->dispose(object);
}

static void piton_figure_table_class_init(PitonFigureTableClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = piton_figure_table_dispose;
  G_OBJECT_CLASS(klass)->finalize = piton_figure_table_finalize;
  selection_changed_signal = g_signal_new("selection-changed", G_TYPE_FROM_CLASS(klass),
                                          G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  activated_signal = g_signal_new("activated", G_TYPE_FROM_CLASS(klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

/* GTK 4.8 warns if the row that has the focus goes. */
static void release_focus(PitonFigureTable *self) {
  piton_focus_release(GTK_WIDGET(self->view));
}

static void show_no_match(PitonFigureTable *self) {
  gboolean is_empty = g_list_model_get_n_items(G_LIST_MODEL(self->selection)) == 0;

  gtk_widget_set_visible(self->no_match,
                         is_empty && g_list_model_get_n_items(G_LIST_MODEL(self->rows)) > 0);
}

static void piton_figure_table_init(PitonFigureTable *self) {
  GtkOverlay *overlay = GTK_OVERLAY(gtk_overlay_new());
  GtkFilterListModel *filtered;
  GtkSortListModel *sorted;

  self->view = GTK_COLUMN_VIEW(gtk_column_view_new(NULL));
  self->rows = g_list_store_new(piton_figure_row_get_type());
  self->filter = GTK_FILTER(gtk_custom_filter_new(is_shown, self, NULL));
  filtered = gtk_filter_list_model_new(G_LIST_MODEL(self->rows), self->filter);
  sorted = gtk_sort_list_model_new(G_LIST_MODEL(filtered),
                                   g_object_ref(gtk_column_view_get_sorter(self->view)));
  self->selection = g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect",
                                 TRUE, "model", sorted, NULL);
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection));
  g_object_unref(self->selection);
  g_object_unref(sorted);
  gtk_widget_set_css_classes(GTK_WIDGET(self->view),
                             (const char *[]){"view", "data-table", "profile-table", NULL});
  self->no_match = g_object_new(GTK_TYPE_LABEL, "label", _("No match"), "visible", FALSE,
                                "can-target", FALSE, NULL);
  gtk_widget_add_css_class(self->no_match, "dim-label");
  gtk_overlay_set_child(
      overlay, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vexpand", TRUE, NULL));
  gtk_overlay_add_overlay(overlay, self->no_match);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(overlay));
  g_signal_connect_swapped(self->selection, "notify::selected-item", G_CALLBACK(on_selected), self);
  g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activated), self);
}

static int get_width(const PitonFigureColumn *column) {
  return column->width > 0 ? column->width : 130;
}

/* Above the figures, at the right. GTK has no property for it. */
static void align_last_heading(PitonFigureTable *self) {
  GtkWidget *heading =
      gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));
  GtkWidget *words = heading != NULL ? gtk_widget_get_first_child(heading) : NULL;

  if (words != NULL)
    gtk_widget_set_halign(words, GTK_ALIGN_END);
}

void piton_figure_table_set_up(PitonFigureTable *self, const char *name,
                               const PitonFigureColumn *columns) {
  self->columns = columns;
  piton_facts_set_name(self->view, "%s", name);
  for (const PitonFigureColumn *spec = columns; spec->title != NULL; spec++) {
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(_(spec->title), factory);
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(compare_rows, (gpointer)spec, NULL);

    g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), (gpointer)spec);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_cell), (gpointer)spec);
    g_object_set(column, "sorter", sorter, "resizable", TRUE, "expand", spec->width == 0,
                 "fixed-width", get_width(spec), NULL);
    gtk_column_view_append_column(self->view, column);
    if (is_number(spec))
      align_last_heading(self);
  }
}

void piton_figure_table_sort(PitonFigureTable *self, guint column) {
  g_autoptr(GtkColumnViewColumn) chosen =
      g_list_model_get_item(gtk_column_view_get_columns(self->view), column);

  gtk_column_view_sort_by_column(self->view, chosen, GTK_SORT_ASCENDING);
}

void piton_figure_table_take_rows(PitonFigureTable *self, cJSON *rows) {
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);

  while (rows != NULL && rows->child != NULL) {
    PitonFigureRow *row = g_object_new(piton_figure_row_get_type(), NULL);

    row->json = cJSON_DetachItemViaPointer(rows, rows->child);
    g_ptr_array_add(items, row);
  }
  release_focus(self);
  g_list_store_splice(self->rows, 0, g_list_model_get_n_items(G_LIST_MODEL(self->rows)),
                      items->pdata, items->len);
  show_no_match(self);
}

void piton_figure_table_set_filter(PitonFigureTable *self, const char *words) {
  g_strfreev(self->words);
  self->words = g_strsplit(words, " ", -1);
  release_focus(self);
  gtk_filter_changed(self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  show_no_match(self);
}

void piton_figure_table_show_column(PitonFigureTable *self, guint column, gboolean shown) {
  g_autoptr(GtkColumnViewColumn) chosen =
      g_list_model_get_item(gtk_column_view_get_columns(self->view), column);

  /* GTK 4.8 leaves room for a hidden column's fixed width. */
  g_object_set(chosen, "visible", shown, "fixed-width",
               shown ? get_width(&self->columns[column]) : -1, NULL);
}

static gboolean scroll_to_selection(GtkWidget *widget, GdkFrameClock *clock, gpointer user_data) {
  PitonFigureTable *self = PITON_FIGURE_TABLE(widget);
  guint position = gtk_single_selection_get_selected(self->selection);

  if (gtk_widget_get_height(widget) == 0)
    return G_SOURCE_CONTINUE;
  /* GTK 4.8 has no function for this, only an action of the list inside. */
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)),
                               "list.scroll-to-item", "u", position);
  return G_SOURCE_REMOVE;
}

void piton_figure_table_select(PitonFigureTable *self, guint index) {
  g_autoptr(PitonFigureRow) wanted = g_list_model_get_item(G_LIST_MODEL(self->rows), index);

  for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->selection)); i++) {
    g_autoptr(PitonFigureRow) row = g_list_model_get_item(G_LIST_MODEL(self->selection), i);

    if (row == wanted) {
      gtk_single_selection_set_selected(self->selection, i);
      gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_selection, NULL, NULL);
      return;
    }
  }
}

const cJSON *piton_figure_table_get_selected(PitonFigureTable *self) {
  PitonFigureRow *row = gtk_single_selection_get_selected_item(self->selection);

  return row != NULL ? row->json : NULL;
}

const cJSON *piton_figure_table_get_row(PitonFigureTable *self, guint index) {
  g_autoptr(PitonFigureRow) row = g_list_model_get_item(G_LIST_MODEL(self->rows), index);

  return row != NULL ? row->json : NULL;
}

GListModel *piton_figure_table_get_shown(PitonFigureTable *self) {
  return G_LIST_MODEL(self->selection);
}
