#include "runtime/preflight/piton-parsers.h"

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/ops/piton-own.h"
#include "runtime/preflight/piton-opset.h"
#include "runtime/preflight/piton-parser-rules.h"

#define MAX_NAMED_OPERATORS 12

/* The nodes of one operator that share a verdict. */
typedef struct {
  char *name;
  const PitonNode *first;
  guint count;
  PitonParserVerdict verdict;
} Finding;

static void finding_free(gpointer data) {
  g_free(((Finding *)data)->name);
  g_free(data);
}

static void survey(const PitonGraph *graph, GPtrArray *findings, GHashTable *by_name) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    PitonParserVerdict verdict = piton_parser_rules_judge(node);
    g_autofree char *name = NULL;
    Finding *finding;

    for (guint k = 0; k < node->attrs.count; k++)
      if (node->attrs.items[k].kind == PITON_ATTR_GRAPH)
        survey(node->attrs.items[k].graph, findings, by_name);
    if (verdict == PITON_PARSER_REGISTERED || piton_node_is_own(node, "Aipp"))
      continue;
    /* As atc writes it. */
    name = g_strcmp0(node->domain, PITON_DOMAIN_TENSORFLOW) == 0
               ? g_strdup(node->op)
               : g_strdup_printf("%s::%d::%s", node->domain != NULL ? node->domain : "ai.onnx",
                                 node->opset, node->op);
    finding = g_hash_table_lookup(by_name, name);
    if (finding == NULL) {
      finding = g_new(Finding, 1);
      *finding = (Finding){g_steal_pointer(&name), node, 0, verdict};
      g_hash_table_insert(by_name, finding->name, finding);
      g_ptr_array_add(findings, finding);
    }
    finding->count++;
  }
}

static char *dup_nodes(const PitonNode *first, guint count) {
  if (count == 1)
    return g_strdup_printf(_("Node \"%s\""), first->name);
  /* Translators: the subject of a message, as in 'Node "conv1" and 3 more: ...'. */
  return g_strdup_printf(_("Node \"%s\" and %u more"), first->name, count - 1);
}

static void mark(PitonProblem *problem, PitonSeverity severity, PitonRepair repair) {
  problem->severity = severity;
  problem->repair = repair;
}

static void report_operator(const Finding *finding, PitonRepair repair, GPtrArray *problems) {
  g_autofree char *nodes = dup_nodes(finding->first, finding->count);
  const char *version = piton_parser_rules_get_version();

  if (finding->verdict == PITON_PARSER_REFUSED)
    mark(piton_problems_add(problems, finding->first->name, "E19010",
                            _("%s: %s is control flow of TensorFlow 1, which CANN's atc does not "
                              "take. Freeze the graph without it, or export it to ONNX"),
                            nodes, finding->name),
         PITON_SEVERITY_ATC_REFUSES, repair);
  else
    mark(piton_problems_add(problems, finding->first->name, "E19010",
                            _("%s: the published parsers of CANN %s do not register %s, so atc may "
                              "refuse it. If it does, replace the operator, or end the model "
                              "before it with --out_nodes"),
                            nodes, version, finding->name),
         PITON_SEVERITY_WARNING, repair);
}

/* A wrong opset is one fault, however many operators it strikes. */
static void report_opset(const GPtrArray *findings, const GError *obstacle, GPtrArray *problems) {
  g_autoptr(GString) names = g_string_new(NULL);
  g_autofree char *nodes = NULL;
  g_autofree char *fault = NULL;
  const PitonNode *first = NULL;
  guint n_operators = 0;
  guint count = 0;

  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];

    if (finding->verdict != PITON_PARSER_OTHER_OPSET)
      continue;
    first = first != NULL ? first : finding->first;
    count += finding->count;
    if (n_operators < MAX_NAMED_OPERATORS)
      g_string_append_printf(names, "%s%s", n_operators > 0 ? ", " : "", finding->name);
    else if (n_operators == MAX_NAMED_OPERATORS)
      g_string_append(names, ", …");
    n_operators++;
  }
  if (first == NULL)
    return;
  nodes = dup_nodes(first, count);
  fault = g_strdup_printf(_("%s: CANN %s has no parser for opset %d of these operators: %s. Export "
                            "the model with opset %d"),
                          nodes, piton_parser_rules_get_version(), first->opset, names->str,
                          piton_parser_rules_get_newest_opset() - 1);
  mark(obstacle != NULL ? piton_problems_add(problems, first->name, "E19010", _("%s. %s"), fault,
                                             obstacle->message)
                        : piton_problems_add(problems, first->name, "E19010", "%s", fault),
       PITON_SEVERITY_ATC_REFUSES, obstacle == NULL ? PITON_REPAIR_OPSET : PITON_REPAIR_NONE);
}

static gboolean uses_own_domain_only(const PitonGraph *graph) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    if (node->domain != NULL)
      return FALSE;
    for (guint k = 0; k < node->attrs.count; k++)
      if (node->attrs.items[k].kind == PITON_ATTR_GRAPH &&
          !uses_own_domain_only(node->attrs.items[k].graph))
        return FALSE;
  }
  return TRUE;
}

/* The check is in the parser of CANN 8.5.0 to 9.1.0, and gone from the source of 9.2. */
static void check_domains(const PitonGraph *graph, GPtrArray *problems) {
  const char *others = piton_attrs_get_string(&graph->metadata, "other_domains", NULL);
  gboolean is_idle = uses_own_domain_only(graph);

  if (others != NULL)
    mark(piton_problems_add(
             problems, "", "E16005",
             is_idle ? _("The model imports operator domains that it can do without (%s), and the "
                         "atc of CANN %s takes only one. Remove those imports")
                     : _("The model uses operator domains beside ONNX's own (%s), and the atc of "
                         "CANN %s takes only one. Export it with ONNX's operators alone"),
             others, piton_parser_rules_get_version()),
         PITON_SEVERITY_ATC_REFUSES, is_idle ? PITON_REPAIR_DOMAINS : PITON_REPAIR_NONE);
}

static void check_caffe(const char *soc_version, GPtrArray *problems) {
  if (soc_version != NULL && g_regex_match_simple("^Ascend(910B[0-9]|910_|950)", soc_version, 0, 0))
    mark(piton_problems_add(problems, "", "E10001",
                            _("CANN's atc takes no Caffe model for %s. Export it to ONNX"),
                            soc_version),
         PITON_SEVERITY_ATC_REFUSES, PITON_REPAIR_EXPORT);
}

void piton_parsers_check(const PitonGraph *graph, const char *soc_version, GPtrArray *problems) {
  gboolean is_tensorflow = g_str_equal(graph->format, PITON_DOMAIN_TENSORFLOW);
  g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(finding_free);
  g_autoptr(GHashTable) by_name = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GError) obstacle = NULL;

  if (g_str_equal(graph->format, PITON_DOMAIN_CAFFE)) {
    check_caffe(soc_version, problems);
    return;
  }
  survey(graph, findings, by_name);
  if (findings->len > 0 && !is_tensorflow) {
    g_autoptr(PitonGraph) trial = piton_graph_dup(graph);

    piton_opset_rewrite(trial, &obstacle);
  }
  report_opset(findings, obstacle, problems);
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    gboolean is_replaced = obstacle == NULL && piton_opset_replaces(finding->first);

    if (finding->verdict != PITON_PARSER_OTHER_OPSET)
      report_operator(finding,
                      is_tensorflow ? PITON_REPAIR_EXPORT
                      : is_replaced ? PITON_REPAIR_OPSET
                                    : PITON_REPAIR_NONE,
                      problems);
  }
  check_domains(graph, problems);
}
