#include "views/editor/piton-code-view.h"

#include <adwaita.h>

#include "project/state/piton-preferences.h"
#include "project/text/piton-indent.h"
#include "views/editor/piton-syntax.h"
#include "views/widgets/piton-text-view.h"

#define SAMPLED_CHARACTERS 30000
/* Past this many characters, colours would keep the processor busy for too long. */
#define MOST_HIGHLIGHTED 1000000

struct _PitonCodeView {
  GtkSourceView parent_instance;

  PitonIndent found_indent; /* the width is 0 where the text shows none */
};

#define PITON_TYPE_INDENTER (piton_indenter_get_type())
G_DECLARE_FINAL_TYPE(PitonIndenter, piton_indenter, PITON, INDENTER, GObject)

struct _PitonIndenter {
  GObject parent_instance;
};

static void indenter_iface_init(GtkSourceIndenterInterface *iface);

G_DEFINE_FINAL_TYPE(PitonCodeView, piton_code_view, GTK_SOURCE_TYPE_VIEW)
G_DEFINE_FINAL_TYPE_WITH_CODE(PitonIndenter, piton_indenter, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_INDENTER, indenter_iface_init))

static char *dup_line_before(const GtkTextIter *place) {
  GtkTextIter start = *place;

  gtk_text_iter_set_line_offset(&start, 0);
  return gtk_text_iter_get_slice(&start, place);
}

static void indent_new_line(GtkSourceView *view, GtkTextIter *place) {
  GtkTextBuffer *buffer = gtk_text_iter_get_buffer(place);
  GtkSourceLanguage *language = gtk_source_buffer_get_language(GTK_SOURCE_BUFFER(buffer));
  PitonIndent indent = {!gtk_source_view_get_insert_spaces_instead_of_tabs(view),
                        (int)gtk_source_view_get_tab_width(view)};
  GtkTextIter line_end = *place;
  g_autofree char *line = NULL;
  g_autofree char *space = NULL;

  gtk_text_iter_backward_char(&line_end);
  line = dup_line_before(&line_end);
  space = piton_indent_dup_next(
      line, language != NULL ? gtk_source_language_get_id(language) : NULL, indent);
  gtk_text_buffer_insert(buffer, place, space, -1);
}

/* A brace that starts its line goes under the start of the line that opened it. */
static void align_brace(GtkTextIter *place) {
  GtkTextBuffer *buffer = gtk_text_iter_get_buffer(place);
  g_autofree char *line = dup_line_before(place);
  g_autofree char *opening_line = NULL;
  GtkTextIter opening = *place;
  GtkTextIter start = *place;
  int depth = 0;

  if (!g_str_equal(line + strspn(line, " \t"), "}"))
    return;
  for (int i = 0; i < SAMPLED_CHARACTERS && gtk_text_iter_backward_char(&opening); i++) {
    depth += (gtk_text_iter_get_char(&opening) == '}') - (gtk_text_iter_get_char(&opening) == '{');
    if (depth == 0)
      break;
  }
  if (depth != 0)
    return;
  opening_line = dup_line_before(&opening);
  gtk_text_iter_set_line_offset(&start, 0);
  gtk_text_iter_backward_char(place);
  gtk_text_buffer_delete(buffer, &start, place);
  gtk_text_buffer_insert(buffer, place, opening_line, (int)strspn(opening_line, " \t"));
  gtk_text_iter_forward_char(place);
}

/* GtkSourceView offers a trigger to the input method first, and indents only if that let it in. */
static gboolean indenter_is_trigger(GtkSourceIndenter *indenter, GtkSourceView *view,
                                    const GtkTextIter *place, GdkModifierType state, guint key) {
  if ((state & (GDK_CONTROL_MASK | GDK_ALT_MASK)) != 0)
    return FALSE;
  return key == GDK_KEY_braceright ||
         ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && (state & GDK_SHIFT_MASK) == 0);
}

static void indenter_indent(GtkSourceIndenter *indenter, GtkSourceView *view, GtkTextIter *place) {
  if (gtk_text_iter_starts_line(place))
    indent_new_line(view, place);
  else
    align_brace(place);
}

static void indenter_iface_init(GtkSourceIndenterInterface *iface) {
  iface->is_trigger = indenter_is_trigger;
  iface->indent = indenter_indent;
}

static void piton_indenter_class_init(PitonIndenterClass *klass) {
}

static void piton_indenter_init(PitonIndenter *self) {
}

static void apply_preferences(PitonCodeView *self) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  gboolean wraps = FALSE;
  int width = 0;

  g_object_get(piton_preferences_get_default(), "indent-width", &width, "wrap-lines", &wraps, NULL);
  g_object_set(self, "insert-spaces-instead-of-tabs", !self->found_indent.tabs, "tab-width",
               self->found_indent.width > 0 ? self->found_indent.width : width, "wrap-mode",
               wraps ? GTK_WRAP_WORD_CHAR : GTK_WRAP_NONE, NULL);
  gtk_source_buffer_set_style_scheme(GTK_SOURCE_BUFFER(buffer), piton_syntax_get_scheme());
}

static void piton_code_view_map(GtkWidget *widget) {
  apply_preferences(PITON_CODE_VIEW(widget));
  GTK_WIDGET_CLASS(piton_code_view_parent_class)->map(widget);
}

static void piton_code_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  GTK_WIDGET_CLASS(piton_code_view_parent_class)->snapshot(widget, snapshot);
  piton_text_view_settle_scroll_bars(GTK_TEXT_VIEW(widget));
}

static void piton_code_view_class_init(PitonCodeViewClass *klass) {
  GTK_WIDGET_CLASS(klass)->snapshot = piton_code_view_snapshot;
  GTK_WIDGET_CLASS(klass)->map = piton_code_view_map;
}

/* A text view would select all, and its class's bindings come before a subclass's. */
static void take_comment_key(GtkWidget *view) {
  GtkEventController *keys = gtk_shortcut_controller_new();

  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_slash, GDK_CONTROL_MASK),
                       gtk_named_action_new("win.toggle-comment")));
  gtk_widget_add_controller(view, keys);
}

/* GtkSourceView takes Backspace and Tab before the input method, whose word they belong to. */
static void on_preedit_changed(PitonCodeView *self, const char *preedit) {
  g_object_set(self, "smart-backspace", *preedit == '\0', "accepts-tab", *preedit == '\0', NULL);
}

static void piton_code_view_init(PitonCodeView *self) {
  g_autoptr(GtkSourceIndenter) indenter = g_object_new(PITON_TYPE_INDENTER, NULL);

  gtk_widget_add_css_class(GTK_WIDGET(self), "code");
  take_comment_key(GTK_WIDGET(self));
  g_object_set(self, "indenter", indenter, "auto-indent", TRUE, "smart-backspace", TRUE,
               "smart-home-end", GTK_SOURCE_SMART_HOME_END_BEFORE, "monospace", TRUE, "left-margin",
               6, "top-margin", 6, "bottom-margin", 6, NULL);
  g_signal_connect(self, "preedit-changed", G_CALLBACK(on_preedit_changed), NULL);
  g_signal_connect_object(piton_preferences_get_default(), "notify", G_CALLBACK(apply_preferences),
                          self, G_CONNECT_SWAPPED);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(apply_preferences), self, G_CONNECT_SWAPPED);
}

void piton_code_view_adapt(PitonCodeView *self, const char *path) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  g_autofree char *sample = NULL;
  GtkSourceLanguage *language;
  GtkTextIter start;
  GtkTextIter end;
  gboolean needs_tabs;

  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_get_iter_at_offset(buffer, &end, SAMPLED_CHARACTERS);
  sample = gtk_text_iter_get_slice(&start, &end);
  language = piton_syntax_guess_language(path, sample);
  needs_tabs = language != NULL && g_str_equal(gtk_source_language_get_id(language), "makefile");

  gtk_source_buffer_set_highlight_syntax(
      GTK_SOURCE_BUFFER(buffer), gtk_text_buffer_get_char_count(buffer) <= MOST_HIGHLIGHTED);
  gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(buffer), language);
  self->found_indent =
      needs_tabs ? (PitonIndent){TRUE, 0} : piton_indent_detect(sample, (PitonIndent){FALSE, 0});
  apply_preferences(self);
}
