#include "views/shell/piton-search-panel.h"

#include "project/files/piton-search.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "views/editor/piton-editor-page.h"
#include "views/widgets/piton-worker.h"

struct _PitonSearchPanel {
  GtkBox parent_instance;

  PitonWorkbench *workbench;
  GCancellable *cancellable;
  PitonSearch *found;
  /* A row is a file's name or, if its string is empty, a match. `row_matches` has the position in
   * `found` of each row's match, or of its file's first. */
  GtkStringList *rows;
  GArray *row_matches;

  GtkEditable *entry;
  GtkToggleButton *match_case;
  GtkToggleButton *whole_words;
  GtkToggleButton *regex;
  GtkSpinner *spinner;
  GtkLabel *summary;
  GtkListView *list;
};

typedef struct {
  char *folder;
  char *query;
  PitonSearchFlags flags;
  GHashTable *unsaved;
} Request;

G_DEFINE_FINAL_TYPE(PitonSearchPanel, piton_search_panel, GTK_TYPE_BOX)

static void request_free(gpointer data) {
  Request *request = data;

  g_free(request->folder);
  g_free(request->query);
  g_hash_table_unref(request->unsaved);
  g_free(request);
}

static const PitonMatch *get_match(PitonSearchPanel *self, guint row) {
  return &g_array_index(self->found->matches, PitonMatch,
                        g_array_index(self->row_matches, guint, row));
}

static void open_position(PitonSearchPanel *self, guint row) {
  const PitonMatch *match = get_match(self, row);

  piton_workbench_open_file(self->workbench, match->path, match->line, match->column);
}

static void set_up_row(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(
      item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "single-line-mode", TRUE, NULL));
}

static void add_attribute(PangoAttrList *list, PangoAttribute *attribute, guint start, guint end) {
  attribute->start_index = start;
  attribute->end_index = end;
  pango_attr_list_insert(list, attribute);
}

static void bind_row(GtkListItemFactory *factory, GtkListItem *item, PitonSearchPanel *self) {
  const char *file = gtk_string_object_get_string(gtk_list_item_get_item(item));
  const PitonMatch *match = get_match(self, gtk_list_item_get_position(item));
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  g_autofree char *text = g_strdup_printf("  %d  %s", match->line, match->excerpt);
  guint lead = strlen(text) - strlen(match->excerpt);

  if (*file != '\0') {
    add_attribute(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD), 0, G_MAXUINT);
  } else {
    add_attribute(attributes, pango_attr_foreground_alpha_new(0x9000), 0, lead);
    add_attribute(attributes, pango_attr_background_new(0xf6f6, 0xd3d3, 0x2d2d),
                  lead + match->start, lead + match->end);
    add_attribute(attributes, pango_attr_background_alpha_new(0x6000), lead + match->start,
                  lead + match->end);
  }
  g_object_set(gtk_list_item_get_child(item), "label", *file != '\0' ? file : text, "attributes",
               attributes, "ellipsize", *file != '\0' ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END,
               NULL);
}

/* Takes `found`, which may be NULL. */
static void show_rows(PitonSearchPanel *self, PitonSearch *found) {
  g_autoptr(GPtrArray) strings = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  const char *previous = NULL;

  gtk_string_list_splice(self->rows, 0, self->row_matches->len, NULL);
  g_array_set_size(self->row_matches, 0);
  g_clear_pointer(&self->found, piton_search_free);
  self->found = found;
  for (guint i = 0; found != NULL && i < found->matches->len; i++) {
    const char *path = g_array_index(found->matches, PitonMatch, i).path;

    if (g_strcmp0(path, previous) != 0) {
      g_ptr_array_add(strings, g_filename_display_name(path));
      g_array_append_val(self->row_matches, i);
    }
    g_ptr_array_add(strings, g_strdup(""));
    g_array_append_val(self->row_matches, i);
    previous = path;
  }
  gtk_string_list_splice(self->rows, 0, 0, (const char *const *)strings->pdata);
}

static char *dup_summary(const PitonSearch *found) {
  GString *summary = g_string_new(NULL);
  guint count = found->matches->len;

  g_string_printf(
      summary, g_dngettext(GETTEXT_PACKAGE, "%u matching line", "%u matching lines", count), count);
  if (found->incomplete)
    g_string_append_printf(summary, "\n%s", _("The search stopped early; there may be more."));
  if (found->large_files > 0) {
    g_string_append_c(summary, '\n');
    g_string_append_printf(summary,
                           g_dngettext(GETTEXT_PACKAGE, "%u file was too large to search.",
                                       "%u files were too large to search.", found->large_files),
                           found->large_files);
  }
  return g_string_free(summary, FALSE);
}

static void search_in_thread(GTask *task, gpointer source, gpointer data,
                             GCancellable *cancellable) {
  const Request *request = data;
  GError *error = NULL;
  PitonSearch *found = piton_search_run(request->folder, request->query, request->flags,
                                        request->unsaved, cancellable, &error);

  if (found != NULL)
    g_task_return_pointer(task, found, (GDestroyNotify)piton_search_free);
  else
    g_task_return_error(task, error);
}

static void on_searched(GObject *source, GAsyncResult *result, gpointer user_data) {
  g_autoptr(GError) error = NULL;
  PitonSearch *found = g_task_propagate_pointer(G_TASK(result), &error);
  PitonSearchPanel *self = user_data;
  g_autofree char *summary = NULL;

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  summary = found != NULL ? dup_summary(found) : g_strdup(error->message);
  gtk_label_set_text(self->summary, summary);
  gtk_spinner_stop(self->spinner);
  show_rows(self, found);
}

static GHashTable *dup_unsaved_texts(PitonWorkbench *workbench) {
  GHashTable *texts = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(workbench);

  for (guint i = 0; i < pages->len; i++) {
    if (PITON_IS_EDITOR_PAGE(pages->pdata[i]) && piton_page_get_modified(pages->pdata[i]))
      g_hash_table_insert(texts, g_strdup(piton_page_get_path(pages->pdata[i])),
                          piton_buffer_dup_text(piton_editor_page_get_buffer(pages->pdata[i])));
  }
  return texts;
}

static PitonSearchFlags get_flags(PitonSearchPanel *self) {
  return (gtk_toggle_button_get_active(self->match_case) ? PITON_SEARCH_MATCH_CASE : 0) |
         (gtk_toggle_button_get_active(self->whole_words) ? PITON_SEARCH_WHOLE_WORDS : 0) |
         (gtk_toggle_button_get_active(self->regex) ? PITON_SEARCH_REGEX : 0);
}

static void start(PitonSearchPanel *self) {
  const char *folder = piton_workbench_get_folder(self->workbench);
  const char *query = gtk_editable_get_text(self->entry);
  Request request;

  piton_worker_stop(&self->cancellable);
  gtk_spinner_set_spinning(self->spinner, folder != NULL && *query != '\0');
  if (folder == NULL || *query == '\0') {
    gtk_label_set_text(self->summary, folder == NULL ? _("No folder is open") : "");
    show_rows(self, NULL);
    return;
  }
  request = (Request){g_strdup(folder), g_strdup(query), get_flags(self),
                      dup_unsaved_texts(self->workbench)};
  piton_worker_start(&self->cancellable, search_in_thread, g_memdup2(&request, sizeof request),
                     request_free, on_searched, self);
}

static void piton_search_panel_dispose(GObject *object) {
  PitonSearchPanel *self = PITON_SEARCH_PANEL(object);

  piton_worker_stop(&self->cancellable);
  G_OBJECT_CLASS(piton_search_panel_parent_class)->dispose(object);
}

static void piton_search_panel_finalize(GObject *object) {
  PitonSearchPanel *self = PITON_SEARCH_PANEL(object);

  g_clear_pointer(&self->found, piton_search_free);
  g_array_unref(self->row_matches);
  G_OBJECT_CLASS(piton_search_panel_parent_class)->finalize(object);
}

static void piton_search_panel_class_init(PitonSearchPanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_search_panel_dispose;
  G_OBJECT_CLASS(klass)->finalize = piton_search_panel_finalize;

  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-search-panel.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, entry);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, match_case);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, whole_words);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, regex);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, spinner);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, summary);
  gtk_widget_class_bind_template_child(widget_class, PitonSearchPanel, list);
  gtk_widget_class_bind_template_callback(widget_class, start);
  gtk_widget_class_bind_template_callback(widget_class, open_position);
}

static void piton_search_panel_init(PitonSearchPanel *self) {
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
  g_autoptr(GtkNoSelection) selection = NULL;

  gtk_widget_init_template(GTK_WIDGET(self));
  self->row_matches = g_array_new(FALSE, FALSE, sizeof(guint));
  self->rows = gtk_string_list_new(NULL);
  selection = gtk_no_selection_new(G_LIST_MODEL(self->rows));
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_row), NULL);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_row), self);
  gtk_list_view_set_factory(self->list, factory);
  gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
}

static GtkWidget *new_panel(PitonWorkbench *workbench) {
  PitonSearchPanel *self = g_object_new(PITON_TYPE_SEARCH_PANEL, NULL);

  self->workbench = workbench;
  g_signal_connect_object(workbench, "notify::folder", G_CALLBACK(start), self, G_CONNECT_SWAPPED);
  start(self);
  return GTK_WIDGET(self);
}

static void search_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonSearchPanel *self = PITON_SEARCH_PANEL(piton_workbench_reveal_panel(workbench, "search"));

  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

void piton_search_panel_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"search-project", search_action}};
  static const PitonCommand commands[] = {
      {"win.search-project", N_("Search the Project…"), N_("Search"), "<Control><Shift>f"},
  };

  piton_workbench_add_project_actions(workbench, actions, G_N_ELEMENTS(actions));
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
  piton_workbench_add_panel(workbench, PITON_AREA_SIDE, "search", _("Search"), new_panel);
}
