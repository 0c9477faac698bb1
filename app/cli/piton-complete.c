#include "app/cli/piton-complete.h"

#include "app/cli/piton-help.h"
#include "project/config/piton-project.h"
#include "project/templates/piton-template.h"
#include "remote/jobs/piton-job.h"
#include "remote/ssh/piton-host.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-paths.h"
#include "runtime/passes/piton-chips.h"

typedef struct {
  const PitonOperation *operation;
  const char *project; /* the value of --project, or NULL */
  const char *typed;   /* the start of the word */
  GString *out;
} Completion;

/* Names come from files too, and none may break a line or command the terminal. */
static gboolean is_plain(const char *text) {
  for (; *text != '\0'; text++)
    if (g_ascii_iscntrl(*text))
      return FALSE;
  return TRUE;
}

static void offer(const Completion *self, const char *word, const char *description) {
  if (g_str_has_prefix(word, self->typed) && is_plain(word))
    g_string_append_printf(self->out, "%s\t%s\n", word, is_plain(description) ? description : "");
}

static void offer_each(const Completion *self, const char *const *words) {
  for (; *words != NULL; words++)
    offer(self, *words, "");
}

static void offer_hosts(const Completion *self) {
  g_autoptr(GPtrArray) hosts = piton_hosts_list(NULL);

  for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
    const PitonHost *host = hosts->pdata[i];

    offer(self, host->name, host->destination);
  }
}

static void offer_jobs(const Completion *self) {
  g_autoptr(GPtrArray) jobs = piton_jobs_list(NULL, NULL);

  for (guint i = 0; i < jobs->len; i++) {
    const PitonJob *job = jobs->pdata[i];

    offer(self, job->id, job->title);
  }
}

static void offer_templates(const Completion *self) {
  g_autoptr(GPtrArray) templates = piton_templates_list();

  for (guint i = 0; i < templates->len; i++) {
    const PitonTemplate *template = templates->pdata[i];

    offer(self, template->name, template->title);
  }
}

static void offer_configurations(const Completion *self) {
  g_autofree char *folder = self->project != NULL ? piton_paths_expand_home(self->project)
                                                  : piton_project_find_folder(".");
  g_autoptr(PitonProject) project = folder != NULL ? piton_project_load(folder, NULL, NULL) : NULL;
  const cJSON *configurations = project != NULL ? piton_project_get_configurations(project) : NULL;
  const cJSON *configuration;

  cJSON_ArrayForEach(configuration, configurations)
      offer(self, piton_json_get_string(configuration, "name", ""), "");
}

static gboolean names_host(const PitonOperation *operation, const PitonParameter *parameter) {
  return g_str_equal(parameter->placeholder, "HOST") ||
         (g_str_equal(parameter->name, "name") && g_str_has_prefix(operation->name, "host ") &&
          !g_str_equal(operation->name, "host add"));
}

static void offer_values(const Completion *self, const PitonParameter *parameter) {
  if (parameter->type == PITON_PARAMETER_PATH && g_str_equal(parameter->placeholder, "DIR"))
    g_string_assign(self->out, "folders\n");
  else if (parameter->type == PITON_PARAMETER_PATH || parameter->type == PITON_PARAMETER_PATHS ||
           parameter->type == PITON_PARAMETER_COMMAND || strstr(parameter->placeholder, "FILE"))
    g_string_assign(self->out, "files\n");
  else if (parameter->choices != NULL)
    offer_each(self, parameter->choices);
  else if (names_host(self->operation, parameter))
    offer_hosts(self);
  else if (g_str_equal(parameter->placeholder, "SOC"))
    offer_each(self, piton_chips_list());
  else if (g_str_equal(parameter->name, "id"))
    offer_jobs(self);
  else if (g_str_equal(parameter->name, "template"))
    offer_templates(self);
  else if (g_str_equal(parameter->name, "configuration"))
    offer_configurations(self);
}

static void offer_flags(const Completion *self) {
  g_autoptr(GPtrArray) parameters = piton_help_dup_parameters(self->operation);

  for (guint i = 0; i < parameters->len; i++) {
    const PitonParameter *parameter = parameters->pdata[i];
    g_autofree char *flag = g_strconcat("--", parameter->name, NULL);

    if (!parameter->positional)
      offer(self, flag, _(parameter->help));
  }
  for (const PitonParameter *common = piton_help_common_flags; common->name != NULL; common++) {
    g_autofree char *flag = g_strconcat("--", common->name, NULL);

    offer(self, flag, _(common->help));
  }
}

/* The verbs of a family, or with NULL the first words. */
static void offer_verbs(const Completion *self, const char *family) {
  g_autoptr(GHashTable) offered = piton_texts_new();

  for (const PitonOperation *const *row = piton_operations_get_all(); *row != NULL; row++) {
    g_auto(GStrv) words = g_strsplit((*row)->name, " ", 2);
    const char *word = words[family != NULL];

    if (piton_help_is_in_family((*row)->name, family) && g_hash_table_add(offered, g_strdup(word)))
      offer(self, word, family != NULL || words[1] == NULL ? _((*row)->summary) : "");
  }
  if (family == NULL && *self->typed == '-')
    offer_each(self, (const char *const[]){"--help", "--version", NULL});
}

/* The flag that `word` names, if it takes a value. */
static const PitonParameter *find_valued(const PitonOperation *operation, const char *word) {
  g_autofree char *flag = g_strndup(word, strcspn(word, "="));
  const PitonParameter *found = piton_operation_find_parameter(operation, flag + strspn(flag, "-"));

  return found != NULL && found->type != PITON_PARAMETER_FLAG ? found : NULL;
}

/* What takes the word that follows `count` others without flags, or NULL. */
static const PitonParameter *find_positional(const PitonOperation *operation, guint count) {
  g_autoptr(GPtrArray) parameters = piton_help_dup_parameters(operation);

  for (guint i = 0; i < parameters->len; i++) {
    const PitonParameter *parameter = parameters->pdata[i];

    if (parameter->positional && (parameter->type == PITON_PARAMETER_PATHS || count-- == 0))
      return parameter;
  }
  return NULL;
}

/* `words` follow the verb, and the last of them is to be completed. */
static void complete_arguments(Completion *self, const char *const *words) {
  const PitonParameter *next = find_positional(self->operation, 0);
  const PitonParameter *waiting = NULL;
  gboolean takes_flags = TRUE;
  guint count = 0;

  for (; words[1] != NULL; words++) {
    if (waiting != NULL) {
      if (g_str_equal(waiting->name, "project"))
        self->project = *words;
      waiting = NULL;
    } else if (takes_flags && **words == '-') {
      takes_flags = !g_str_equal(*words, "--");
      waiting = strchr(*words, '=') == NULL ? find_valued(self->operation, *words) : NULL;
      if (g_str_has_prefix(*words, "--project="))
        self->project = *words + strlen("--project=");
    } else if (next != NULL && next->type == PITON_PARAMETER_COMMAND) {
      takes_flags = FALSE;
    } else {
      next = find_positional(self->operation, ++count);
    }
  }
  if (waiting != NULL) {
    offer_values(self, waiting);
  } else if (takes_flags && **words == '-' && strchr(*words, '=') != NULL) {
    waiting = find_valued(self->operation, *words);
    self->typed = strchr(*words, '=') + 1;
    if (waiting != NULL)
      offer_values(self, waiting);
  } else if (takes_flags && (**words == '-' || next == NULL)) {
    offer_flags(self);
  } else if (next != NULL) {
    offer_values(self, next);
  }
}

void piton_complete(const char *const *words, GString *out) {
  static const char *const nothing[] = {"", NULL};
  Completion self = {.out = out};
  g_autofree char *verb = NULL;

  if (*words == NULL)
    words = nothing;
  self.typed = words[g_strv_length((GStrv)words) - 1];
  g_string_assign(out, "words\n");
  for (; words[1] != NULL && self.operation == NULL; words++) {
    g_autofree char *before = NULL;

    if (**words == '-' || g_str_equal(*words, "help"))
      continue;
    before = g_steal_pointer(&verb);
    verb = before != NULL ? g_strconcat(before, " ", *words, NULL) : g_strdup(*words);
    self.operation = piton_operations_find(verb);
  }
  if (self.operation != NULL)
    complete_arguments(&self, words);
  else
    offer_verbs(&self, verb);
}
