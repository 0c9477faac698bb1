#include "views/debug/piton-debug-panel.h"

#include "runtime/base/piton-error.h"
#include "views/debug/piton-debugger.h"
#include "views/debug/piton-variables-view.h"
#include "views/widgets/piton-text-view.h"

#define MAX_CONSOLE_CHARACTERS 100000

struct _PitonDebugPanel {
  GtkBox parent_instance;

  GtkLabel *status;
  GtkWidget *hint;
  GtkCheckButton *uncaught;
  GtkCheckButton *raised;
  GtkListBox *stack;
  PitonVariablesView *variables;
  GtkTextView *console;
  GtkEditable *prompt;

  PitonDebugger *debugger;
};

G_DEFINE_FINAL_TYPE(PitonDebugPanel, piton_debug_panel, GTK_TYPE_BOX)

static void write_line(PitonDebugPanel *self, const char *text) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->console);
  g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, MAX_CONSOLE_CHARACTERS));
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_end_iter(buffer, &end);
  if (!gtk_text_iter_is_start(&end))
    gtk_text_buffer_insert(buffer, &end, "\n", 1);
  gtk_text_buffer_insert(buffer, &end, valid, -1);
  gtk_text_buffer_place_cursor(buffer, &end);
  gtk_text_iter_backward_chars(&end, MAX_CONSOLE_CHARACTERS);
  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_delete(buffer, &start, &end);
  gtk_text_view_scroll_to_mark(self->console, gtk_text_buffer_get_insert(buffer), 0, FALSE, 0, 0);
}

static char *dup_place(const cJSON *frame) {
  g_autofree char *file = g_filename_display_basename(
      piton_json_get_string(piton_json_get(frame, "source"), "path", "?"));

  return g_strdup_printf("%s:%.0f", file, piton_json_get_number(frame, "line", 0));
}

static void show_stack(PitonDebugPanel *self, const cJSON *frames) {
  const cJSON *frame;

  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->stack, 0)) != NULL;)
    gtk_list_box_remove(self->stack, GTK_WIDGET(row));
  cJSON_ArrayForEach(frame, frames) {
    g_autofree char *place = dup_place(frame);
    g_autofree char *name = g_utf8_make_valid(piton_json_get_string(frame, "name", ""), -1);
    g_autofree char *text = g_strdup_printf("%s  %s", name, place);

    gtk_list_box_append(self->stack,
                        g_object_new(GTK_TYPE_LABEL, "label", text, "tooltip-text", text, "xalign",
                                     0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  }
  gtk_list_box_select_row(self->stack, gtk_list_box_get_row_at_index(self->stack, 0));
}

static char *dup_status(PitonDebugState state, const cJSON *frames) {
  g_autofree char *place = dup_place(cJSON_GetArrayItem(frames, 0));

  switch (state) {
  case PITON_DEBUG_STARTING:
    return g_strdup(_("Starting…"));
  case PITON_DEBUG_RUNNING:
    return g_strdup(_("The program is running"));
  case PITON_DEBUG_PAUSED:
    return g_strdup_printf(_("Paused at %s"), place);
  default:
    return g_strdup(_("Nothing is being debugged"));
  }
}

static void show_exceptions(PitonDebugPanel *self) {
  g_autoptr(cJSON) breakpoints = piton_debugger_dup_breakpoints(self->debugger);

  gtk_check_button_set_active(self->uncaught,
                              piton_json_get_boolean(breakpoints, "uncaught", FALSE));
  gtk_check_button_set_active(self->raised, piton_json_get_boolean(breakpoints, "raised", FALSE));
}

static void on_changed(PitonDebugPanel *self) {
  PitonDebugSession *session = piton_debugger_get_session(self->debugger);
  const cJSON *frames = session != NULL ? piton_debug_session_get_frames(session) : NULL;
  PitonDebugState state = piton_debugger_get_state(self->debugger);
  gboolean is_idle = state == PITON_DEBUG_ENDED;
  g_autofree char *status = dup_status(state, frames);

  gtk_label_set_text(self->status, status);
  gtk_widget_set_visible(self->hint, is_idle);
  gtk_widget_set_visible(GTK_WIDGET(self->variables), !is_idle);
  show_stack(self, frames);
  if (frames != NULL && piton_debug_session_get_exception(session) != NULL)
    write_line(self, piton_debug_session_get_exception(session));
}

static void show_variables(PitonDebugPanel *self) {
  piton_variables_view_show(self->variables, piton_debugger_get_session(self->debugger),
                            piton_debugger_get_frame(self->debugger));
}

static void on_frame_activated(PitonDebugPanel *self, GtkListBoxRow *row) {
  piton_debugger_choose_frame(self->debugger, gtk_list_box_row_get_index(row));
}

/* The expression may have been a statement that changed a variable. */
static void on_evaluated(gpointer self, const cJSON *body, const char *failure) {
  g_autofree char *text =
      g_strchomp(g_strdup(failure != NULL ? failure : piton_json_get_string(body, "result", "")));

  if (*text != '\0')
    write_line(self, text);
  show_variables(self);
}

static void on_prompt_activated(PitonDebugPanel *self) {
  const cJSON *frame = piton_debugger_get_frame(self->debugger);
  const char *expression = gtk_editable_get_text(self->prompt);
  g_autofree char *echo = g_strconcat(">>> ", expression, NULL);
  cJSON *arguments;

  if (frame == NULL)
    write_line(self, _("An expression can be evaluated only while the program is paused"));
  if (frame == NULL || *expression == '\0')
    return;
  write_line(self, echo);
  arguments = cJSON_CreateObject();
  cJSON_AddStringToObject(arguments, "expression", expression);
  cJSON_AddStringToObject(arguments, "context", "repl");
  cJSON_AddNumberToObject(arguments, "frameId", piton_json_get_number(frame, "id", 0));
  piton_debug_session_ask(piton_debugger_get_session(self->debugger), "evaluate", arguments,
                          on_evaluated, self);
  gtk_editable_set_text(self->prompt, "");
}

static void on_exceptions_toggled(PitonDebugPanel *self, GtkCheckButton *button) {
  piton_debugger_set_exceptions(self->debugger, button == self->raised ? "raised" : "uncaught",
                                gtk_check_button_get_active(button));
}

static void piton_debug_panel_class_init(PitonDebugPanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  g_type_ensure(PITON_TYPE_VARIABLES_VIEW);
  g_type_ensure(PITON_TYPE_TEXT_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-debug-panel.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, status);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, hint);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, uncaught);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, raised);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, stack);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, variables);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, console);
  gtk_widget_class_bind_template_child(widget_class, PitonDebugPanel, prompt);
}

static void piton_debug_panel_init(PitonDebugPanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_swapped(self->stack, "row-activated", G_CALLBACK(on_frame_activated), self);
  g_signal_connect_swapped(self->prompt, "activate", G_CALLBACK(on_prompt_activated), self);
  g_signal_connect_swapped(self->uncaught, "toggled", G_CALLBACK(on_exceptions_toggled), self);
  g_signal_connect_swapped(self->raised, "toggled", G_CALLBACK(on_exceptions_toggled), self);
}

GtkWidget *piton_debug_panel_new(PitonWorkbench *workbench) {
  PitonDebugPanel *self = g_object_new(PITON_TYPE_DEBUG_PANEL, NULL);

  self->debugger = piton_debugger_get(workbench);
  g_signal_connect_object(self->debugger, "changed", G_CALLBACK(on_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->debugger, "frame-chosen", G_CALLBACK(show_variables), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->debugger, "said", G_CALLBACK(write_line), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(workbench, "notify::folder", G_CALLBACK(show_exceptions), self,
                          G_CONNECT_SWAPPED);
  show_exceptions(self);
  on_changed(self);
  return GTK_WIDGET(self);
}
