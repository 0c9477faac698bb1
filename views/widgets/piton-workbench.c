#include "views/widgets/piton-workbench-private.h"

#include "runtime/base/piton-error.h"
#include "views/widgets/piton-deferring.h"

enum {
  PROP_FOLDER = 1,
  PROP_ACTIVE_PAGE,
  N_PROPS,
};

enum {
  OPEN_FILE,
  START_RUN,
  TABS_CHANGED,
  CLOSING,
  INTERPRETER_CHANGED,
  N_SIGNALS,
};

/* Each of the header bar's buttons, and its menu. */
static const char *const menus[][2] = {
    {"project_button", "project_menu"},
    {"ascend_button", "ascend_menu"},
    {"main_button", "main_menu"},
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(PitonWorkbench, piton_workbench, ADW_TYPE_APPLICATION_WINDOW)

static void set_folder(PitonWorkbench *self, gpointer user_data) {
  const char *path = user_data;
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *title = g_strdup_printf("%s — Piton", name);

  g_signal_emit(self, signals[CLOSING], 0);
  /* Files that were opened with no project come along into it. */
  if (self->folder != NULL)
    _piton_workbench_remove_all_pages(self);
  g_free(self->folder);
  self->folder = g_strdup(path);
  gtk_label_set_text(self->project_label, name);
  gtk_window_set_title(GTK_WINDOW(self), title);
  g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_FOLDER]);
  _piton_workbench_renew_empty(self);
}

static void close_for_good(PitonWorkbench *self, gpointer user_data) {
  g_signal_emit(self, signals[CLOSING], 0);
  _piton_workbench_remove_all_pages(self);
  gtk_window_destroy(GTK_WINDOW(self));
}

static gboolean piton_workbench_close_request(GtkWindow *window) {
  PitonWorkbench *self = PITON_WORKBENCH(window);
  g_autoptr(GPtrArray) pages = piton_workbench_dup_pages(self);

  _piton_workbench_confirm_close(self, pages, piton_sequel_new(self, close_for_good, NULL, NULL));
  return GDK_EVENT_STOP;
}

static void piton_workbench_dispose(GObject *object) {
  PitonWorkbench *self = PITON_WORKBENCH(object);

  if (self->active_page_signals != NULL)
    g_signal_handlers_disconnect_by_data(self->tabs, self);
  g_clear_object(&self->active_page_signals);
  self->active_page = NULL;
  G_OBJECT_CLASS(piton_workbench_parent_class)->dispose(object);
}

static void piton_workbench_finalize(GObject *object) {
  PitonWorkbench *self = PITON_WORKBENCH(object);

  g_clear_weak_pointer(&self->last_focus);
  g_free(self->folder);
  g_ptr_array_unref(self->commands);
  G_OBJECT_CLASS(piton_workbench_parent_class)->finalize(object);
}

static void piton_workbench_get_property(GObject *object, guint property, GValue *value,
                                         GParamSpec *spec) {
  PitonWorkbench *self = PITON_WORKBENCH(object);

  if (property == PROP_FOLDER)
    g_value_set_string(value, self->folder);
  else
    g_value_set_object(value, self->active_page);
}

static void bind_template(GtkWidgetClass *widget_class) {
  g_type_ensure(PITON_TYPE_DOCK);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-workbench.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, header_slot);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, project_label);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, toasts);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, overlay);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, recent_menu);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, side);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, bottom);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, details);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, centre);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, empty);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, tab_bar);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, tabs);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, target_status);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkbench, page_status);
  for (guint i = 0; i < G_N_ELEMENTS(menus); i++) {
    gtk_widget_class_bind_template_child_full(widget_class, menus[i][0], FALSE, 0);
    gtk_widget_class_bind_template_child_full(widget_class, menus[i][1], FALSE, 0);
  }
}

static void piton_workbench_class_init(PitonWorkbenchClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GType type = PITON_TYPE_WORKBENCH;

  object_class->dispose = piton_workbench_dispose;
  object_class->finalize = piton_workbench_finalize;
  object_class->get_property = piton_workbench_get_property;
  GTK_WINDOW_CLASS(klass)->close_request = piton_workbench_close_request;

  properties[PROP_FOLDER] = g_param_spec_string("folder", NULL, NULL, NULL, flags);
  properties[PROP_ACTIVE_PAGE] =
      g_param_spec_object("active-page", NULL, NULL, PITON_TYPE_PAGE, flags);
  g_object_class_install_properties(object_class, N_PROPS, properties);

  signals[OPEN_FILE] = g_signal_new("open-file", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                    G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_INT, G_TYPE_INT);
  signals[START_RUN] = g_signal_new("start-run", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                    G_TYPE_NONE, 1, G_TYPE_STRV);
  signals[TABS_CHANGED] =
      g_signal_new("tabs-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[CLOSING] =
      g_signal_new("closing", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[INTERPRETER_CHANGED] = g_signal_new("interpreter-changed", type, G_SIGNAL_RUN_LAST, 0,
                                              NULL, NULL, NULL, G_TYPE_NONE, 0);

  bind_template(GTK_WIDGET_CLASS(klass));
}

static gpointer get_child(PitonWorkbench *self, const char *name) {
  return gtk_widget_get_template_child(GTK_WIDGET(self), PITON_TYPE_WORKBENCH, name);
}

static void piton_workbench_init(PitonWorkbench *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(menus); i++)
    piton_defer_menu(get_child(self, menus[i][0]), get_child(self, menus[i][1]));
  _piton_workbench_init_commands(self);
  _piton_workbench_init_focus(self);
  _piton_workbench_init_pages(self);
  _piton_workbench_init_panels(self);
}

PitonWorkbench *piton_workbench_from_widget(GtkWidget *widget) {
  GtkRoot *root = gtk_widget_get_root(widget);
  GtkWindow *window = GTK_IS_WINDOW(root) ? GTK_WINDOW(root) : NULL;

  while (window != NULL && !PITON_IS_WORKBENCH(window))
    window = gtk_window_get_transient_for(window);
  return PITON_WORKBENCH(window);
}

const char *piton_workbench_get_folder(PitonWorkbench *self) {
  return self->folder;
}

void piton_workbench_open_folder(PitonWorkbench *self, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GPtrArray) pages = NULL;

  if (g_strcmp0(absolute, self->folder) == 0)
    return;
  if (!g_file_test(absolute, G_FILE_TEST_IS_DIR)) {
    g_autofree char *shown = g_filename_display_name(absolute);

    piton_workbench_toast(self, _("There is no folder %s"), shown);
    return;
  }
  pages = self->folder != NULL ? piton_workbench_dup_pages(self) : g_ptr_array_new();
  _piton_workbench_confirm_close(
      self, pages, piton_sequel_new(self, set_folder, g_steal_pointer(&absolute), g_free));
}

void piton_workbench_open_file(PitonWorkbench *self, const char *path, int line, int column) {
  g_autofree char *absolute = g_canonicalize_filename(path, self->folder);

  g_signal_emit(self, signals[OPEN_FILE], 0, absolute, line, column);
}

void piton_workbench_start_run(PitonWorkbench *self, const char *const *arguments) {
  g_signal_emit(self, signals[START_RUN], 0, arguments);
}

void piton_workbench_set_header_widget(PitonWorkbench *self, GtkWidget *widget) {
  adw_bin_set_child(self->header_slot, widget);
}

void piton_workbench_add_overlay(PitonWorkbench *self, GtkWidget *widget) {
  gtk_overlay_add_overlay(self->overlay, widget);
}

GMenu *piton_workbench_get_recent_menu(PitonWorkbench *self) {
  return self->recent_menu;
}

void piton_workbench_set_status(PitonWorkbench *self, const char *text) {
  gtk_label_set_text(self->target_status, text);
}

void piton_workbench_toast(PitonWorkbench *self, const char *format, ...) {
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  g_autofree char *markup = NULL;
  va_list arguments;

  va_start(arguments, format);
  text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  valid = g_utf8_make_valid(text, -1);
  markup = g_markup_escape_text(valid, -1);
  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

void piton_workbench_show_error(PitonWorkbench *self, const char *heading, const GError *error) {
  g_autofree char *body = g_utf8_make_valid(error->message, -1);
  GtkWidget *dialog = adw_message_dialog_new(GTK_WINDOW(self), heading, body);

  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_OK"));
  gtk_window_present(GTK_WINDOW(dialog));
}
