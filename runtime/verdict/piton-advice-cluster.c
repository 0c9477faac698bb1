/* The rules about communication and ranks. Megabytes in a millisecond are gigabytes a second. */
#include "runtime/verdict/piton-advice.h"

#include "runtime/base/piton-hash.h"

/* A link that carries less than this share of the busiest is no measure for it. */
#define LEAST_LOAD 0.5

static const PitonRankCollective *get_collective(const PitonCase *facts, guint index) {
  return index < facts->rank->collectives->len
             ? &g_array_index(facts->rank->collectives, PitonRankCollective, index)
             : NULL;
}

static cJSON *link_collective(const PitonRankCollective *call) {
  return piton_link_new_time(call->start_ns, (gint64)(call->elapsed_ms * 1e6), call->name);
}

static void check_packets(const PitonCase *facts, PitonAdvice *advice, gboolean is_rdma) {
  double least_mb = piton_advice_get(advice, is_rdma ? "RdmaMegabytes" : "SdmaMegabytes");
  const PitonRankCollective *call;
  double n_all = 0, n_small = 0;

  for (guint i = 0; (call = get_collective(facts, i)) != NULL; i++) {
    double mb = is_rdma ? call->rdma_mb : call->sdma_mb;

    n_all += mb > 0;
    n_small += mb > 0 && mb < least_mb;
  }
  advice->is_checked |= n_all > 0;
  if (n_small <= piton_advice_get(advice, "Ratio") * n_all)
    return;
  for (guint i = 0; (call = get_collective(facts, i)) != NULL; i++) {
    double mb = is_rdma ? call->rdma_mb : call->sdma_mb;

    if (mb > 0 && mb < least_mb)
      piton_advice_add(advice, 1, 1e6 * (is_rdma ? call->rdma_ms : call->sdma_ms),
                       link_collective(call), "%s: %s, %s", call->name, piton_figure_mb(mb).text,
                       is_rdma ? "RDMA" : "SDMA");
  }
}

void piton_advice_check_packets(const PitonCase *facts, PitonAdvice *advice) {
  check_packets(facts, advice, FALSE);
  check_packets(facts, advice, TRUE);
}

void piton_advice_check_contention(const PitonCase *facts, PitonAdvice *advice) {
  double least = piton_advice_get(advice, "GigabytesPerSecond");
  const PitonRankCollective *call;

  advice->is_checked =
      facts->rank->collectives->len > 0 && facts->rank->has_starts && facts->rank->tasks->len > 0;
  for (guint i = 0; (call = get_collective(facts, i)) != NULL; i++)
    if (call->sdma_mb > 0 && call->sdma_mb < least * call->sdma_ms &&
        piton_rank_measure_busy(facts->rank, call->start_ns,
                                call->start_ns + (gint64)(call->elapsed_ms * 1e6), TRUE) > 0)
      piton_advice_add(advice, 1, 1e6 * call->transit_ms, link_collective(call), _("%s: %.1f GB/s"),
                       call->name, call->sdma_mb / call->sdma_ms);
}

void piton_advice_check_alignment(const PitonCase *facts, PitonAdvice *advice) {
  const PitonRankCollective *call;

  advice->is_checked = facts->rank->collectives->len > 0;
  for (guint i = 0; (call = get_collective(facts, i)) != NULL; i++)
    if (call->odd_bytes > 0)
      piton_advice_add(advice, 1, 1e6 * call->transit_ms, link_collective(call),
                       _("%s: a packet of %.0f bytes"), call->name, (double)call->odd_bytes);
}

void piton_advice_check_retransmission(const PitonCase *facts, PitonAdvice *advice) {
  double most_ms = piton_advice_get(advice, "Milliseconds");
  const PitonRankCollective *call;

  advice->is_checked = facts->rank->collectives->len > 0;
  for (guint i = 0; (call = get_collective(facts, i)) != NULL; i++)
    if (call->rdma_ms > most_ms)
      piton_advice_add(advice, 1, 1e6 * call->rdma_ms, link_collective(call), "%s: %s, %s",
                       call->name, piton_figure_mb(call->rdma_mb).text,
                       PITON_TIME(1e6 * call->rdma_ms));
}

void piton_advice_check_ranks(const PitonCase *facts, PitonAdvice *advice) {
  const GPtrArray *ranks = facts->profile->ranks;
  double least[3] = {G_MAXDOUBLE, G_MAXDOUBLE, G_MAXDOUBLE}, most[3] = {0};
  double lead_ns, mean_ns = 0, spread_ns = 0;
  const PitonRank *slow = piton_find_slow_rank(facts->profile, &lead_ns);

  if (slow == NULL)
    return;
  for (guint i = 0; i < ranks->len; i++) {
    PitonBreakdown step = piton_breakdown_measure(ranks->pdata[i]);
    double parts[] = {step.compute, step.exposed, step.idle};

    mean_ns += step.total / ranks->len;
    for (guint k = 0; k < G_N_ELEMENTS(parts); k++) {
      least[k] = MIN(least[k], parts[k]);
      most[k] = MAX(most[k], parts[k]);
      spread_ns = MAX(spread_ns, most[k] - least[k]);
    }
  }
  advice->is_checked = mean_ns > 0;
  if (spread_ns > piton_advice_get(advice, "Ratio") * mean_ns)
    piton_advice_add(advice, 1, spread_ns * facts->step.count,
                     piton_link_new("communication", NULL),
                     _("Rank %d is the slow one. The ranks differ by %.1f%% of the step."),
                     slow->id, 100 * spread_ns / mean_ns);
}

/* The links come slowest first. */
static void check_transport(const GArray *links, const char *transport, PitonAdvice *advice) {
  g_autoptr(GPtrArray) alike = g_ptr_array_new();
  double ratio = piton_advice_get(advice, "Ratio");
  double most_mb = 0, mean = 0, best = 0;

  for (guint i = 0; i < links->len; i++)
    if (g_str_equal(g_array_index(links, PitonRankLink, i).transport, transport))
      most_mb = MAX(most_mb, g_array_index(links, PitonRankLink, i).mb);
  for (guint i = 0; i < links->len; i++) {
    PitonRankLink *link = &g_array_index(links, PitonRankLink, i);

    if (g_str_equal(link->transport, transport) && link->mb >= LEAST_LOAD * most_mb) {
      g_ptr_array_add(alike, link);
      best = link->mb / link->ms;
      mean += (best - mean) / alike->len;
    }
  }
  advice->is_checked |= alike->len > 1;
  for (guint i = 0; i < alike->len; i++) {
    const PitonRankLink *link = alike->pdata[i];

    if (best - link->mb / link->ms > ratio * mean)
      piton_advice_add(advice, 1, 1e6 * (link->ms - link->mb / best),
                       piton_link_new("communication", NULL),
                       _("Rank %d to rank %d by %s: %.1f GB/s, against %.1f at best"), link->from,
                       link->to, transport, link->mb / link->ms, best);
  }
}

void piton_advice_check_links(const PitonCase *facts, PitonAdvice *advice) {
  g_autoptr(GArray) links = piton_case_dup_links(facts);
  g_autoptr(GHashTable) seen = g_hash_table_new(piton_hash_text, g_str_equal);

  for (guint i = 0; i < links->len; i++) {
    const char *transport = g_array_index(links, PitonRankLink, i).transport;

    if (g_hash_table_add(seen, (gpointer)transport))
      check_transport(links, transport, advice);
  }
}
