#include "views/run/piton-log-view.h"

#include "views/run/piton-log-text.h"
#include "views/widgets/piton-code-tooltip.h"

/* While a log outruns the view, only its tail is shown. The lines above are filled in, a slice at a
 * time, once there has been a pause. */
enum {
  PAUSE_MS = 400,
  SLICE_MS = 30
};

/* The text view also scrolls by itself, as it learns the heights of lines. Only a move this soon
 * after a key, a button or the wheel is the user's. */
#define REACTION_US (500 * G_TIME_SPAN_MILLISECOND)

struct _PitonLogView {
  PitonTextView parent_instance;

  PitonLogText *text;
  PitonLogSnapshot *latest;
  guint fill_timer;
  guint scroll_idle;

  gboolean is_following;
  double value;   /* of the vertical adjustment, when it was last seen */
  gint64 touched; /* when the user last did something that can scroll */
};

static GParamSpec *following_property;
static guint place_activated_signal;

G_DEFINE_FINAL_TYPE(PitonLogView, piton_log_view, PITON_TYPE_TEXT_VIEW)

static GtkAdjustment *get_adjustment(PitonLogView *self) {
  return gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self));
}

static double get_end(PitonLogView *self) {
  return gtk_adjustment_get_upper(get_adjustment(self)) -
         gtk_adjustment_get_page_size(get_adjustment(self));
}

static gboolean scroll_to_end(gpointer user_data) {
  PitonLogView *self = user_data;

  self->scroll_idle = 0;
  /* Before the view has a size its end is past the text, and GTK 4.8 would stay there. */
  if (self->is_following && gtk_adjustment_get_page_size(get_adjustment(self)) > 0)
    gtk_adjustment_set_value(get_adjustment(self), get_end(self));
  return G_SOURCE_REMOVE;
}

/* Not at once, since the adjustment changes in the middle of the view's layout. */
static void keep_at_end(PitonLogView *self) {
  if (self->is_following && self->scroll_idle == 0)
    self->scroll_idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, scroll_to_end, self, NULL);
}

static void set_following(PitonLogView *self, gboolean is_following) {
  self->is_following = is_following;
  g_object_notify_by_pspec(G_OBJECT(self), following_property);
}

static void fill_later(PitonLogView *self, guint delay);

static void fill(gpointer user_data) {
  PitonLogView *self = user_data;

  self->fill_timer = 0;
  if (!piton_log_text_fill(self->text))
    return;
  keep_at_end(self);
  fill_later(self, SLICE_MS);
}

static void fill_later(PitonLogView *self, guint delay) {
  g_clear_handle_id(&self->fill_timer, g_source_remove);
  self->fill_timer = g_timeout_add_once(delay, fill, self);
}

static void catch_up(PitonLogView *self) {
  if (self->latest == NULL || !self->is_following || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (piton_log_text_show(self->text, self->latest) || self->fill_timer == 0)
    fill_later(self, PAUSE_MS);
  keep_at_end(self);
}

static void on_scrolled(PitonLogView *self, GtkAdjustment *adjustment) {
  double value = gtk_adjustment_get_value(adjustment);
  gboolean is_users = g_get_monotonic_time() - self->touched < REACTION_US;
  gboolean is_at_end = value >= get_end(self) - 1;
  gboolean goes_up = value < self->value;

  self->value = value;
  if (is_users && self->is_following && goes_up && !is_at_end) {
    set_following(self, FALSE);
    fill_later(self, SLICE_MS);
  } else if (is_users && !self->is_following && !goes_up && is_at_end) {
    piton_log_view_follow(self);
  } else if (!is_users && !is_at_end) {
    keep_at_end(self);
  }
}

static gboolean on_event(PitonLogView *self, GdkEvent *event) {
  GdkEventType type = gdk_event_get_event_type(event);

  if (type == GDK_SCROLL || type == GDK_KEY_PRESS || type == GDK_BUTTON_PRESS ||
      type == GDK_TOUCH_UPDATE || (gdk_event_get_modifier_state(event) & GDK_BUTTON1_MASK) != 0)
    self->touched = g_get_monotonic_time();
  return GDK_EVENT_PROPAGATE;
}

static void piton_log_view_realize(GtkWidget *widget) {
  PitonLogView *self = PITON_LOG_VIEW(widget);
  GtkEventController *events = gtk_event_controller_legacy_new();

  GTK_WIDGET_CLASS(piton_log_view_parent_class)->realize(widget);
  /* On the scrolled window, which has the scroll bar's events too. */
  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(gtk_widget_get_parent(widget), events);
  g_signal_connect_object(events, "event", G_CALLBACK(on_event), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(get_adjustment(self), "value-changed", G_CALLBACK(on_scrolled), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(get_adjustment(self), "changed", G_CALLBACK(keep_at_end), self,
                          G_CONNECT_SWAPPED);
}

static const PitonPlace *find_link_at(PitonLogView *self, double x, double y) {
  GtkTextView *view = GTK_TEXT_VIEW(self);
  const PitonLogLine *line;
  GtkTextIter iter;
  int left = 0;
  int top = 0;

  gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_WIDGET, (int)x, (int)y, &left, &top);
  if (!gtk_text_view_get_iter_at_location(view, &iter, left, top))
    return NULL;
  line = piton_log_text_get_line(self->text, &iter);
  if (line == NULL || line->link.path == NULL ||
      (guint)gtk_text_iter_get_line_index(&iter) < line->link_start ||
      (guint)gtk_text_iter_get_line_index(&iter) >= line->link_end)
    return NULL;
  return &line->link;
}

static void on_motion(PitonLogView *self, double x, double y) {
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                  find_link_at(self, x, y) != NULL ? "pointer" : "text");
}

static void on_released(PitonLogView *self, int count, double x, double y) {
  const PitonPlace *place = find_link_at(self, x, y);

  if (place != NULL &&
      !gtk_text_buffer_get_has_selection(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self))))
    g_signal_emit(self, place_activated_signal, 0, place);
}

static gboolean open_link_at_cursor(GtkWidget *widget, GVariant *arguments, gpointer user_data) {
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget));
  const PitonLogLine *line;
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark(buffer, &iter, gtk_text_buffer_get_insert(buffer));
  line = piton_log_text_get_line(PITON_LOG_VIEW(widget)->text, &iter);
  if (line == NULL || line->link.path == NULL)
    return FALSE;
  g_signal_emit(widget, place_activated_signal, 0, &line->link);
  return TRUE;
}

static void piton_log_view_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(piton_log_view_parent_class)->map(widget);
  catch_up(PITON_LOG_VIEW(widget));
}

static void piton_log_view_dispose(GObject *object) {
  PitonLogView *self = PITON_LOG_VIEW(object);

  self->is_following = FALSE;
  g_clear_handle_id(&self->scroll_idle, g_source_remove);
  g_clear_pointer(&self->latest, piton_log_snapshot_unref);
  G_OBJECT_CLASS(piton_log_view_parent_class)->dispose(object);
}

static void piton_log_view_finalize(GObject *object) {
  PitonLogView *self = PITON_LOG_VIEW(object);

  g_clear_handle_id(&self->fill_timer, g_source_remove);
  piton_log_text_free(self->text);
  G_OBJECT_CLASS(piton_log_view_parent_class)->finalize(object);
}

static void piton_log_view_get_property(GObject *object, guint property, GValue *value,
                                        GParamSpec *spec) {
  g_value_set_boolean(value, PITON_LOG_VIEW(object)->is_following);
}

static void piton_log_view_class_init(PitonLogViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_log_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = piton_log_view_finalize;
  G_OBJECT_CLASS(klass)->get_property = piton_log_view_get_property;
  widget_class->realize = piton_log_view_realize;
  widget_class->map = piton_log_view_map;

  following_property = g_param_spec_boolean("following", NULL, NULL, TRUE,
                                            G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1, following_property);
  place_activated_signal = g_signal_new("place-activated", PITON_TYPE_LOG_VIEW, G_SIGNAL_RUN_LAST,
                                        0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void add_controllers(PitonLogView *self) {
  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkEventController *keys = gtk_shortcut_controller_new();
  GtkGesture *click = gtk_gesture_click_new();

  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_shortcut_trigger_parse_string("Return|KP_Enter"),
                       gtk_callback_action_new(open_link_at_cursor, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}

static void piton_log_view_init(PitonLogView *self) {
  self->text = piton_log_text_new(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self)));
  self->is_following = TRUE;
  add_controllers(self);
  piton_code_tooltip_attach(GTK_WIDGET(self));
}

void piton_log_view_reset(PitonLogView *self) {
  g_clear_pointer(&self->latest, piton_log_snapshot_unref);
  piton_log_text_clear(self->text);
  set_following(self, TRUE);
}

void piton_log_view_update(PitonLogView *self, PitonLogSnapshot *snapshot) {
  if (snapshot == self->latest)
    return;
  g_clear_pointer(&self->latest, piton_log_snapshot_unref);
  self->latest = piton_log_snapshot_ref(snapshot);
  catch_up(self);
}

void piton_log_view_follow(PitonLogView *self) {
  self->touched = 0;
  set_following(self, TRUE);
  catch_up(self);
}
