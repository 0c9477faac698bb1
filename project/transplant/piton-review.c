#include "project/transplant/piton-review.h"

#include "project/config/piton-project.h"
#include "project/python/piton-environment.h"
#include "runtime/base/piton-hash.h"

/* Arrays of edits, by their file and what they do. */
static GHashTable *group_like_edits(const PitonTransplant *plan, gboolean only_rejected) {
  GHashTable *groups = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free,
                                             (GDestroyNotify)g_ptr_array_unref);

  for (guint i = 0; i < plan->edits->len; i++) {
    PitonEdit *edit = plan->edits->pdata[i];
    g_autofree char *key = NULL;
    GPtrArray *group;

    if (only_rejected && edit->accepted)
      continue;
    key = g_strjoin("\x1f", edit->file->name, edit->rule, edit->before, edit->after, NULL);
    group = g_hash_table_lookup(groups, key);
    if (group == NULL) {
      group = g_ptr_array_new();
      g_hash_table_insert(groups, g_steal_pointer(&key), group);
    }
    g_ptr_array_add(group, edit);
  }
  return groups;
}

void piton_review_carry_choices(PitonTransplant *plan, const PitonTransplant *earlier,
                                gboolean was_applied) {
  g_autoptr(GHashTable) before = NULL;
  g_autoptr(GHashTable) now = NULL;
  g_autoptr(GPtrArray) rejected = g_ptr_array_new();
  GHashTableIter iter;
  gpointer key;
  gpointer value;

  if (!g_str_equal(plan->root, earlier->root) ||
      piton_transplant_count_accepted(earlier->edits) == earlier->edits->len)
    return;
  before = group_like_edits(earlier, was_applied);
  now = group_like_edits(plan, FALSE);
  for (g_hash_table_iter_init(&iter, before); g_hash_table_iter_next(&iter, &key, &value);) {
    const GPtrArray *old = value;
    const GPtrArray *new = g_hash_table_lookup(now, key);

    for (guint i = 0; new != NULL &&new->len == old->len &&i < old->len; i++) {
      if (!((const PitonEdit *)old->pdata[i])->accepted)
        g_ptr_array_add(rejected, new->pdata[i]);
    }
  }
  piton_transplant_choose(plan, (PitonEdit **)rejected->pdata, rejected->len, FALSE);
}

static int count_line_ends(const char *text) {
  int count = 0;

  for (; *text != '\0'; text++)
    count += *text == '\n' || (*text == '\r' && text[1] != '\n');
  return count;
}

int piton_review_move_line(const PitonTransplantFinding *finding) {
  const GPtrArray *edits = finding->file->edits;
  int line = finding->line;

  for (guint i = 0; i < edits->len; i++) {
    const PitonEdit *edit = edits->pdata[i];
    int removed = count_line_ends(edit->before);

    if (edit->line + removed > finding->line ||
        (edit->line == finding->line &&
         edit->column + g_utf8_strlen(edit->before, -1) > finding->column))
      break;
    if (edit->accepted)
      line += count_line_ends(edit->after) - removed;
  }
  return line;
}

GPtrArray *piton_review_dup_findings(const PitonTransplant *plan) {
  GPtrArray *sorted = g_ptr_array_sized_new(plan->findings->len);

  for (PitonFindingSeverity severity = PITON_FINDING_ERROR; severity <= PITON_FINDING_NOTE;
       severity++) {
    for (guint i = 0; i < plan->findings->len; i++) {
      if (((const PitonTransplantFinding *)plan->findings->pdata[i])->severity == severity)
        g_ptr_array_add(sorted, plan->findings->pdata[i]);
    }
  }
  return sorted;
}

/* Less is likelier: first by the name, and then by the depth. */
static guint rank_script(const char *name) {
  static const char *const patterns[] = {"train.py", "main.py", "*train*.py", "run*.py", "*.py"};
  const char *base = name;
  guint depth = 0;

  for (const char *slash; (slash = strchr(base, '/')) != NULL; depth++)
    base = slash + 1;
  for (guint i = 0; i < G_N_ELEMENTS(patterns); i++) {
    if (g_pattern_match_simple(patterns[i], base))
      return i << 16 | depth;
  }
  return G_MAXUINT;
}

const char *piton_review_find_usual_script(const char *folder) {
  static const char *const usual[] = {"train.py", "main.py"};

  for (guint i = 0; i < G_N_ELEMENTS(usual); i++) {
    g_autofree char *path = g_build_filename(folder, usual[i], NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return usual[i];
  }
  return NULL;
}

const char *piton_review_guess_script(const PitonTransplant *plan) {
  /* The plan lists only files with an edit or a finding. */
  const char *best = plan->only == NULL ? piton_review_find_usual_script(plan->root) : NULL;
  guint best_rank = best != NULL ? 0 : G_MAXUINT;

  for (guint i = 0; i < plan->files->len; i++) {
    const char *name = ((const PitonTransplantFile *)plan->files->pdata[i])->name;
    guint rank = rank_script(name);

    if (rank < best_rank) {
      best = name;
      best_rank = rank;
    }
  }
  return best;
}

char *piton_review_dup_python(const char *project, const char *result) {
  g_autofree char *real = project != NULL ? piton_project_canonicalize(project) : NULL;

  return real != NULL && !g_str_equal(real, result) ? piton_environment_dup_python(real, TRUE)
                                                    : NULL;
}
