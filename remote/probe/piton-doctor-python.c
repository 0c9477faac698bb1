#include "remote/probe/piton-doctor-private.h"
#include "remote/probe/piton-explain.h"
#include "remote/probe/piton-versions.h"
#include "remote/target/piton-shell.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-text.h"

#define ANSWER_MARK "\n#piton answer "
/* The first operator on a card may be compiled, which takes minutes on a board. */
#define TIMEOUT_S 300
#define MAX_QUOTE 300

/* Runs doctor.py. On failure `output` has all that was printed. `device` may be NULL. */
static cJSON *ask(PitonDoctor *self, const char *const *arguments, const char *device,
                  char **output) {
  const char *start[] = {self->python, "-c", piton_layers_get_script("doctor.py"), NULL};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  PitonCall call = {.timeout_s = TIMEOUT_S};
  g_autoptr(PitonCommand) command = NULL;
  g_autoptr(PitonCapture) capture = NULL;
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) words = NULL;
  const char *answer;

  g_strv_builder_addv(builder, start);
  g_strv_builder_addv(builder, (const char **)arguments);
  words = g_strv_builder_end(builder);
  command = piton_command_new((const char *const *)words, NULL);
  /* Python would import from the current folder, which may be a project that nobody trusted. */
  command->folder = g_strdup("/");
  if (device != NULL)
    piton_command_setenv(command, "ASCEND_RT_VISIBLE_DEVICES", device);
  capture = piton_target_run(self->target, command, &call, &error);
  if (capture == NULL) {
    *output = g_utf8_make_valid(error->message, -1);
    return NULL;
  }
  answer = strstr(capture->output->str, ANSWER_MARK);
  if (answer != NULL) {
    answer += strlen(ANSWER_MARK);
    *output = g_utf8_make_valid(answer, (gssize)strcspn(answer, "\n"));
    return piton_json_parse(*output, NULL, NULL);
  }
  g_string_append(g_string_append_c(capture->output, '\n'), capture->errors->str);
  if (capture->output->len == 1)
    g_string_append_printf(capture->output, _("It ended with the status %d"), capture->status);
  *output = g_utf8_make_valid(capture->output->str, -1);
  return NULL;
}

/* The exception of a traceback, or else the last line. */
static char *dup_last_words(const char *output) {
  g_auto(GStrv) lines = piton_text_split_lines(output);
  const char *exception = NULL, *last = "";

  for (char **line = lines; *line != NULL; line++) {
    if (g_regex_match_simple("^[\\w.]*(?:Error|Exception): ", *line, 0, 0))
      exception = *line;
    if (*g_strstrip(*line) != '\0')
      last = *line;
  }
  last = exception != NULL ? exception : last;
  return g_utf8_substring(last, 0, MIN(g_utf8_strlen(last, -1), MAX_QUOTE));
}

/* NULL if it is not installed; empty if its version is not recorded. */
static const char *get_package(const cJSON *facts, const char *name) {
  return piton_json_get_string(piton_json_get(facts, "packages"), name, NULL);
}

static char *dup_pip_fix(PitonDoctor *self, const cJSON *facts, const char *packages) {
  g_autofree char *python = piton_shell_quote(piton_json_get_string(facts, "executable", ""));

  g_free(self->command);
  self->command = g_strdup_printf("%s -m pip install %s", python, packages);
  return g_strdup_printf(_("Run: %s"), self->command);
}

static cJSON *check_interpreter(PitonDoctor *self) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) arguments = NULL;
  g_autofree char *output = NULL;
  g_autofree char *reason = NULL;
  cJSON *facts;

  piton_doctor_begin(self, "python", _("Python"));
  g_strv_builder_add_many(builder, "facts", "tbe", NULL);
  for (int essential = FALSE; essential <= TRUE; essential++) {
    g_auto(GStrv) needs = piton_versions_dup_needs(essential);

    for (char **need = needs; *need != NULL; need++) {
      *strchr(*need, ':') = '\0';
      g_strv_builder_add(builder, *need);
    }
  }
  arguments = g_strv_builder_end(builder);
  facts = ask(self, (const char *const *)arguments, NULL, &output);
  if (facts == NULL) {
    reason = dup_last_words(output);
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        _("Install Python 3.7 or later, or give the host an activate command for "
                          "an environment that has it."),
                        _("%s does not run: %s"), self->python, reason);
    return NULL;
  }
  cJSON_AddStringToObject(self->result, "python_version",
                          piton_json_get_string(facts, "python", ""));
  piton_doctor_report(self, PITON_CHECK_PASSED, NULL, _("%s in %s"),
                      piton_json_get_string(facts, "python", ""),
                      piton_json_get_string(facts, "executable", ""));
  return facts;
}

static void append_missing(const cJSON *facts, gboolean essential, GString *missing) {
  g_auto(GStrv) needs = piton_versions_dup_needs(essential);

  for (char **need = needs; *need != NULL; need++) {
    g_auto(GStrv) names = g_strsplit(*need, ":", 2);

    if (!piton_json_get_boolean(piton_json_get(facts, "modules"), names[0], FALSE))
      g_string_append_printf(missing, "%s%s", missing->len > 0 ? " " : "", names[1]);
  }
}

static void check_needs(PitonDoctor *self, const cJSON *facts) {
  const char *cann = piton_json_get_string(self->cann, "version", NULL);
  const char *numpy = get_package(facts, "numpy");
  g_autofree char *first_for_numpy2 = piton_versions_dup_first_for_numpy2();
  g_autoptr(GString) missing = g_string_new(NULL);
  g_autofree char *fix = NULL;
  gboolean lacks_essential;

  piton_doctor_begin(self, "cann-python", _("CANN's Python packages"));
  append_missing(facts, TRUE, missing);
  lacks_essential = missing->len > 0;
  append_missing(facts, FALSE, missing);
  fix = dup_pip_fix(self, facts, missing->len > 0 ? missing->str : "'numpy<2'");
  if (!self->has_cann)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("This needs CANN"));
  else if (g_str_equal(piton_json_get_string(self->cann, "package", ""), "nnrt"))
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("The package nnrt has no compiler"));
  else if (!piton_json_get_boolean(piton_json_get(facts, "modules"), "tbe", FALSE))
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        _("Add to PYTHONPATH instead of replacing it after CANN's set_env.sh."),
                        _("Python does not find tbe, CANN's operator compiler"));
  else if (missing->len > 0)
    piton_doctor_report(self, lacks_essential ? PITON_CHECK_FAILED : PITON_CHECK_WARNING, fix,
                        _("Missing: %s"), missing->str);
  else if (cann != NULL && numpy != NULL && piton_version_compare(numpy, "2") >= 0 &&
           piton_version_compare(cann, first_for_numpy2) < 0)
    piton_doctor_report(self, PITON_CHECK_WARNING, fix,
                        _("NumPy %s may break the compiler of CANN %s"), numpy, cann);
  else
    piton_doctor_report(self, PITON_CHECK_PASSED, NULL, _("All are installed"));
}

/* A command for the pair that is listed with this CANN: for this torch, or else the newest. */
static char *dup_pair_fix(PitonDoctor *self, const cJSON *facts) {
  g_auto(GStrv) listed =
      piton_versions_dup_torch_npu(piton_json_get_string(self->cann, "version", ""));
  const char *torch = get_package(facts, "torch");
  g_autofree char *packages = NULL;

  for (char **package = listed; *package != NULL; package++) {
    g_autofree char *base = piton_versions_dup_torch(*package);

    g_free(packages);
    packages = g_strdup_printf("torch==%s torch_npu==%s", base, *package);
    if (torch != NULL && piton_version_compare(torch, base) == 0)
      break;
  }
  return packages != NULL
             ? dup_pip_fix(self, facts, packages)
             : g_strdup(_("Install the torch_npu that was published for this CANN, and the torch "
                          "of the same number."));
}

/* Whether there is a pair that can be tried. */
static gboolean check_torch(PitonDoctor *self, const cJSON *facts) {
  const char *torch = get_package(facts, "torch");
  const char *plugin = get_package(facts, "torch_npu");
  g_autofree char *base = piton_versions_dup_torch(plugin != NULL ? plugin : "");
  g_autofree char *own = piton_versions_dup_torch(torch != NULL ? torch : "");
  g_autofree char *fix = dup_pair_fix(self, facts);

  piton_doctor_begin(self, "torch", _("torch and torch_npu"));
  if (torch == NULL && plugin == NULL)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, fix,
                        _("Neither is installed; only PyTorch programs need them"));
  else if (torch == NULL)
    piton_doctor_report(self, PITON_CHECK_FAILED, fix, _("torch_npu %s is there without torch"),
                        plugin);
  else if (plugin == NULL)
    piton_doctor_report(self, PITON_CHECK_WARNING, fix, _("torch %s is there without torch_npu"),
                        torch);
  else if (*base != '\0' && *own != '\0' && !g_str_equal(base, own))
    piton_doctor_report(self, PITON_CHECK_FAILED, fix,
                        _("torch_npu %s is made for torch %s, not for %s"), plugin, base, torch);
  else
    piton_doctor_report(
        self, *base != '\0' && *own != '\0' ? PITON_CHECK_PASSED : PITON_CHECK_UNKNOWN, NULL,
        _("torch %s, torch_npu %s"), *torch != '\0' ? torch : "?", *plugin != '\0' ? plugin : "?");
  return torch != NULL && plugin != NULL;
}

static void check_versions(PitonDoctor *self, const cJSON *facts) {
  const char *cann = piton_json_get_string(self->cann, "version", NULL);
  const char *plugin = get_package(facts, "torch_npu");
  const char *python = piton_json_get_string(facts, "python", "");
  g_autofree char *made_for = piton_versions_dup_cann(plugin);
  g_auto(GStrv) range = piton_versions_dup_python_range(plugin);
  g_autofree char *fix = dup_pair_fix(self, facts);

  piton_doctor_begin(self, "versions", _("Version table"));
  if (range != NULL && !piton_versions_is_in_range(python, (const char *const *)range))
    piton_doctor_report(self, PITON_CHECK_WARNING,
                        _("Make an environment with one of those, and give the host its activate "
                          "command."),
                        _("torch_npu %s is listed for Python %s to %s, not for %s"), plugin,
                        range[0], range[1], python);
  else if (cann == NULL)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("This needs CANN's version"));
  else if (made_for == NULL)
    piton_doctor_report(self, PITON_CHECK_UNKNOWN, NULL,
                        _("torch_npu %s with CANN %s is not listed, which does not make it wrong"),
                        plugin, cann);
  else if (piton_version_compare(made_for, cann) != 0)
    piton_doctor_report(self, PITON_CHECK_UNKNOWN, fix,
                        _("torch_npu %s is listed with CANN %s. With %s it is not listed, which "
                          "does not make it wrong"),
                        plugin, made_for, cann);
  else
    piton_doctor_report(self, PITON_CHECK_PASSED, NULL, _("torch_npu %s is listed with CANN %s"),
                        plugin, cann);
}

/* A busy card is somebody's, and may have no memory to spare. */
static const PitonChip *find_free_chip(const PitonCards *cards) {
  for (guint i = 0; i < cards->chips->len; i++)
    if (piton_chip_get_state(cards->chips->pdata[i]) == PITON_CHIP_FREE)
      return cards->chips->pdata[i];
  return NULL;
}

static void add_on_chip(PitonDoctor *self, const char *framework, const PitonChip *chip) {
  g_autofree char *device = g_strdup_printf("%d", chip->device);
  g_autofree char *output = NULL;
  g_autoptr(cJSON) answer = ask(self, (const char *[]){"add", framework, NULL}, device, &output);
  g_autofree char *advice = piton_explain_dup_advice(output);
  g_autofree char *reason = dup_last_words(output);
  const char *sum = piton_json_get_string(answer, "sum", "");

  if (answer == NULL)
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        advice != NULL ? advice
                                       : _("Mend the checks above first. Then read the first "
                                           "error of the device log."),
                        _("%s failed on card %s: %s"), framework, device, reason);
  else if (!piton_json_get_boolean(answer, "on_card", FALSE))
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        _("Take whatever stands in for it off PYTHONPATH, and install the real "
                          "package."),
                        _("%s did not put the tensors on a card"), framework);
  else if (!piton_json_get_boolean(answer, "right", FALSE))
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        _("Install the operator package for exactly this chip and CANN. If the sum "
                          "stays wrong, tell the host's administrator."),
                        _("Card %s gave a wrong sum: %s"), device, sum);
  else
    piton_doctor_report(self, PITON_CHECK_PASSED, NULL, _("%s got the right sum on card %s: %s"),
                        framework, device, sum);
}

static void check_addition(PitonDoctor *self, const char *framework) {
  const PitonChip *chip = self->cards != NULL ? find_free_chip(self->cards) : NULL;

  piton_doctor_begin(self, "addition", _("Addition on a card"));
  if (self->cards == NULL || !self->has_cann)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("This needs the driver and CANN"));
  else if (framework == NULL)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("This needs torch_npu or MindSpore"));
  else if (chip == NULL)
    piton_doctor_report(self, PITON_CHECK_SKIPPED, NULL, _("This needs a free card"));
  else
    add_on_chip(self, framework, chip);
}

static void check_simulated_addition(PitonDoctor *self) {
  g_autofree char *output = NULL;
  g_autoptr(cJSON) answer = NULL;
  g_autofree char *reason = NULL;

  piton_doctor_begin(self, "addition", _("Addition through pyACL"));
  answer = ask(self, (const char *[]){"add", "acl", NULL}, NULL, &output);
  reason = dup_last_words(output);
  if (piton_json_get_boolean(answer, "right", FALSE))
    piton_doctor_report(self, PITON_CHECK_PASSED, NULL, _("The right sum (simulated): %s"),
                        piton_json_get_string(answer, "sum", ""));
  else
    piton_doctor_report(self, PITON_CHECK_FAILED,
                        _("Add to PYTHONPATH instead of replacing it. If that is not the cause, "
                          "install Piton there again."),
                        _("pyACL did not give the right sum: %s"), reason);
}

void piton_doctor_check_python(PitonDoctor *self) {
  g_autoptr(cJSON) facts = check_interpreter(self);
  const char *framework = get_package(facts, "mindspore") != NULL ? "MindSpore" : NULL;

  if (facts == NULL)
    return;
  if (self->toolkit != NULL) {
    if (!self->is_quick)
      check_simulated_addition(self);
    return;
  }
  check_needs(self, facts);
  if (check_torch(self, facts)) {
    check_versions(self, facts);
    framework = "torch_npu";
  }
  if (!self->is_quick)
    check_addition(self, framework);
}
