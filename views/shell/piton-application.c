#include "views/shell/piton-application.h"

#include <gtksourceview/gtksource.h>

#include "piton-build-config.h"
#include "runtime/base/piton-error.h"
#include "views/shell/piton-opening.h"
#include "views/shell/piton-parts.h"
#include "views/shell/piton-tooltip-guard.h"

struct _PitonApplication {
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE(PitonApplication, piton_application, ADW_TYPE_APPLICATION)

static void about_action(GSimpleAction *action, GVariant *parameter, gpointer window) {
  adw_show_about_window(
      window, "application-name", "Piton", "application-icon", PITON_APP_ID, "version",
      PITON_VERSION, "developer-name",
      _("An IDE for Ascend NPUs. Not affiliated with or endorsed by Huawei."), "comments",
      _("Piton converts, runs and profiles models for Ascend NPUs, and needs no NPU to do so: its "
        "embedded runtime simulates one on this computer’s CPU.\n\n"
        "Ascend, CANN and MindStudio are Huawei’s names for its own products."),
      "license-type", GTK_LICENSE_APACHE_2_0, NULL);
}

static void quit_action(GSimpleAction *action, GVariant *parameter, gpointer window) {
  gtk_window_close(window);
}

static void piton_application_open(GApplication *application, GFile **files, int count,
                                   const char *hint) {
  static const GActionEntry actions[] = {{"about", about_action}, {"quit", quit_action}};
  static const PitonCommand commands[] = {
      {"win.about", N_("About Piton"), N_("Window"), NULL},
      {"win.quit", N_("Quit"), N_("Window"), "<Control>q"},
  };
  PitonWorkbench *workbench = g_object_new(PITON_TYPE_WORKBENCH, "application", application, NULL);

  piton_parts_attach(workbench);
  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
  piton_opening_start(workbench, files, count);
  gtk_window_present(GTK_WINDOW(workbench));
}

static void piton_application_activate(GApplication *application) {
  GtkWindow *window = gtk_application_get_active_window(GTK_APPLICATION(application));

  if (window != NULL)
    gtk_window_present(window);
  else
    piton_application_open(application, NULL, 0, "");
}

static void piton_application_startup(GApplication *application) {
  /* GTK would take the user's decimal comma again. */
  gtk_disable_setlocale();
  G_APPLICATION_CLASS(piton_application_parent_class)->startup(application);
  gtk_source_init();
  piton_tooltip_guard_install();
  /* Otherwise a label that gets the focus reads the widget that had it, though that be freed. */
  g_object_set(gtk_settings_get_default(), "gtk-label-select-on-focus", FALSE, NULL);
  gtk_window_set_default_icon_name(PITON_APP_ID);
}

static int piton_application_handle_local_options(GApplication *application,
                                                  GVariantDict *options) {
  if (!g_variant_dict_contains(options, "version"))
    return -1;
  g_print("piton-gui %s\n", PITON_VERSION);
  return EXIT_SUCCESS;
}

static void piton_application_class_init(PitonApplicationClass *klass) {
  GApplicationClass *application_class = G_APPLICATION_CLASS(klass);

  application_class->startup = piton_application_startup;
  application_class->activate = piton_application_activate;
  application_class->open = piton_application_open;
  application_class->handle_local_options = piton_application_handle_local_options;
}

static void piton_application_init(PitonApplication *self) {
  GApplication *application = G_APPLICATION(self);

  g_application_set_option_context_parameter_string(application, _("[FOLDER] [FILE…]"));
  g_application_add_main_option(application, "version", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE,
                                _("Print the version"), NULL);
}

GApplication *piton_application_new(void) {
  g_set_application_name("Piton");
  return g_object_new(PITON_TYPE_APPLICATION, "application-id", PITON_APP_ID, "flags",
                      G_APPLICATION_NON_UNIQUE | G_APPLICATION_HANDLES_OPEN, NULL);
}
