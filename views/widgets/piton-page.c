#include "views/widgets/piton-page.h"

typedef struct {
  char *id;
  char *title;
  char *icon_name;
  char *status;
  GtkWidget *details;
  gboolean modified;
  gboolean busy;
} PitonPagePrivate;

enum {
  PROP_ID = 1,
  PROP_TITLE,
  PROP_ICON_NAME,
  PROP_STATUS,
  PROP_DETAILS,
  PROP_MODIFIED,
  PROP_BUSY,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(PitonPage, piton_page, ADW_TYPE_BIN)

static PitonPagePrivate *get_private(PitonPage *self) {
  return piton_page_get_instance_private(self);
}

static char **find_string(PitonPage *self, guint property) {
  PitonPagePrivate *priv = get_private(self);

  switch (property) {
  case PROP_ID:
    return &priv->id;
  case PROP_TITLE:
    return &priv->title;
  case PROP_ICON_NAME:
    return &priv->icon_name;
  default:
    return &priv->status;
  }
}

static gboolean *find_flag(PitonPage *self, guint property) {
  return property == PROP_MODIFIED ? &get_private(self)->modified : &get_private(self)->busy;
}

static void set_string(PitonPage *self, guint property, const char *value) {
  char **member = find_string(self, property);
  char *old = *member;

  if (g_strcmp0(*member, value) == 0)
    return;
  *member = g_strdup(value);
  g_free(old);
  g_object_notify_by_pspec(G_OBJECT(self), properties[property]);
}

static void set_flag(PitonPage *self, guint property, gboolean value) {
  gboolean *member = find_flag(self, property);

  if (*member == !!value)
    return;
  *member = !!value;
  g_object_notify_by_pspec(G_OBJECT(self), properties[property]);
}

/* Asking the page itself to move the focus would lead back here. */
static gboolean piton_page_grab_focus(GtkWidget *widget) {
  GtkWidget *child = adw_bin_get_child(ADW_BIN(widget));

  return child != NULL && gtk_widget_child_focus(child, GTK_DIR_TAB_FORWARD);
}

static GtkSizeRequestMode get_request_mode(GtkWidget *widget) {
  GtkWidget *child = adw_bin_get_child(ADW_BIN(widget));

  return child != NULL ? gtk_widget_get_request_mode(child) : GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

/* A tab view asks for the room of its largest page. A wide one behind a page with a side panel
 * would push the window off the screen, so only the page in front asks for any. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline) {
  GtkWidget *child = adw_bin_get_child(ADW_BIN(widget));

  *minimum = *natural = 0;
  if (child != NULL && gtk_widget_get_child_visible(widget))
    gtk_widget_measure(child, orientation, for_size, minimum, natural, NULL, NULL);
}

static void allocate(GtkWidget *widget, int width, int height, int baseline) {
  GtkWidget *child = adw_bin_get_child(ADW_BIN(widget));

  if (child != NULL && gtk_widget_get_child_visible(widget) && gtk_widget_should_layout(child))
    gtk_widget_allocate(child, width, height, baseline, NULL);
}

static void piton_page_dispose(GObject *object) {
  g_clear_object(&get_private(PITON_PAGE(object))->details);
  G_OBJECT_CLASS(piton_page_parent_class)->dispose(object);
}

static void piton_page_finalize(GObject *object) {
  for (guint property = PROP_ID; property <= PROP_STATUS; property++)
    g_free(*find_string(PITON_PAGE(object), property));
  G_OBJECT_CLASS(piton_page_parent_class)->finalize(object);
}

static void piton_page_get_property(GObject *object, guint property, GValue *value,
                                    GParamSpec *spec) {
  PitonPage *self = PITON_PAGE(object);

  if (G_VALUE_HOLDS_STRING(value))
    g_value_set_string(value, *find_string(self, property));
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    g_value_set_boolean(value, *find_flag(self, property));
  else
    g_value_set_object(value, get_private(self)->details);
}

static void piton_page_set_property(GObject *object, guint property, const GValue *value,
                                    GParamSpec *spec) {
  PitonPage *self = PITON_PAGE(object);

  if (G_VALUE_HOLDS_STRING(value))
    set_string(self, property, g_value_get_string(value));
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    set_flag(self, property, g_value_get_boolean(value));
  else
    piton_page_set_details(self, g_value_get_object(value));
}

static void piton_page_class_init(PitonPageClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->dispose = piton_page_dispose;
  object_class->finalize = piton_page_finalize;
  object_class->get_property = piton_page_get_property;
  object_class->set_property = piton_page_set_property;
  GTK_WIDGET_CLASS(klass)->grab_focus = piton_page_grab_focus;

  properties[PROP_ID] = g_param_spec_string("id", NULL, NULL, NULL, flags);
  properties[PROP_TITLE] = g_param_spec_string("title", NULL, NULL, NULL, flags);
  properties[PROP_ICON_NAME] = g_param_spec_string("icon-name", NULL, NULL, NULL, flags);
  properties[PROP_STATUS] = g_param_spec_string("status", NULL, NULL, NULL, flags);
  properties[PROP_DETAILS] = g_param_spec_object("details", NULL, NULL, GTK_TYPE_WIDGET, flags);
  properties[PROP_MODIFIED] = g_param_spec_boolean("modified", NULL, NULL, FALSE, flags);
  properties[PROP_BUSY] = g_param_spec_boolean("busy", NULL, NULL, FALSE, flags);
  g_object_class_install_properties(object_class, N_PROPS, properties);
}

static void piton_page_init(PitonPage *self) {
  gtk_widget_set_layout_manager(GTK_WIDGET(self),
                                gtk_custom_layout_new(get_request_mode, measure, allocate));
  g_signal_connect(self, "map", G_CALLBACK(gtk_widget_queue_resize), NULL);
  g_signal_connect(self, "unmap", G_CALLBACK(gtk_widget_queue_resize), NULL);
}

const char *piton_page_get_id(PitonPage *self) {
  return get_private(self)->id;
}

void piton_page_set_id(PitonPage *self, const char *id) {
  set_string(self, PROP_ID, id);
}

const char *piton_page_get_path(PitonPage *self) {
  const char *id = get_private(self)->id;

  return id != NULL && g_path_is_absolute(id) ? id : NULL;
}

void piton_page_set_path(PitonPage *self, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *name = g_filename_display_basename(absolute);

  set_string(self, PROP_TITLE, name);
  set_string(self, PROP_ID, absolute);
}

const char *piton_page_get_title(PitonPage *self) {
  return get_private(self)->title;
}

void piton_page_set_title(PitonPage *self, const char *title) {
  set_string(self, PROP_TITLE, title);
}

void piton_page_set_icon_name(PitonPage *self, const char *icon_name) {
  set_string(self, PROP_ICON_NAME, icon_name);
}

const char *piton_page_get_status(PitonPage *self) {
  return get_private(self)->status;
}

void piton_page_set_status(PitonPage *self, const char *status) {
  set_string(self, PROP_STATUS, status);
}

GtkWidget *piton_page_get_details(PitonPage *self) {
  return get_private(self)->details;
}

void piton_page_set_details(PitonPage *self, GtkWidget *details) {
  PitonPagePrivate *priv = get_private(self);
  GtkWidget *old = priv->details;

  if (priv->details == details)
    return;
  priv->details = details != NULL ? g_object_ref_sink(details) : NULL;
  g_object_notify_by_pspec(G_OBJECT(self), properties[PROP_DETAILS]);
  g_clear_object(&old);
}

gboolean piton_page_get_modified(PitonPage *self) {
  return get_private(self)->modified;
}

void piton_page_set_modified(PitonPage *self, gboolean modified) {
  set_flag(self, PROP_MODIFIED, modified);
}

void piton_page_set_busy(PitonPage *self, gboolean busy) {
  set_flag(self, PROP_BUSY, busy);
}

gboolean piton_page_can_stop(PitonPage *self) {
  return get_private(self)->busy && PITON_PAGE_GET_CLASS(self)->stop != NULL;
}

static gboolean call(PitonPage *self, void (*method)(PitonPage *self)) {
  if (method != NULL)
    method(self);
  return method != NULL;
}

gboolean piton_page_run(PitonPage *self) {
  return call(self, PITON_PAGE_GET_CLASS(self)->run);
}

gboolean piton_page_stop(PitonPage *self) {
  return call(self, PITON_PAGE_GET_CLASS(self)->stop);
}

gboolean piton_page_find(PitonPage *self) {
  return call(self, PITON_PAGE_GET_CLASS(self)->find);
}

gboolean piton_page_go_to(PitonPage *self, int line, int column) {
  PitonPageClass *klass = PITON_PAGE_GET_CLASS(self);

  if (klass->go_to != NULL)
    klass->go_to(self, line, column);
  return klass->go_to != NULL;
}

void piton_page_save_async(PitonPage *self, GAsyncReadyCallback callback, gpointer user_data) {
  g_autoptr(GTask) task = g_task_new(self, NULL, callback, user_data);
  PitonPageClass *klass = PITON_PAGE_GET_CLASS(self);

  if (klass->save != NULL)
    klass->save(self, task);
  else
    g_task_return_boolean(task, TRUE);
}

gboolean piton_page_save_finish(PitonPage *self, GAsyncResult *result, GError **error) {
  return g_task_propagate_boolean(G_TASK(result), error);
}
