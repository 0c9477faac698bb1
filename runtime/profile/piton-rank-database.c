/* The tables of the SQLite form: the profiler's own file, and analysis.db. */
#include "runtime/profile/piton-rank-private.h"

#include <math.h>

#include "runtime/base/piton-hash.h"
#include "runtime/profile/piton-database.h"

#define BYTES_PER_MB (1024.0 * 1024.0)

static int get_count(PitonDatabase *db, int column) {
  gint64 count = piton_database_get_integer(db, column, 0);

  return count > 0 && count <= G_MAXINT ? (int)count : 0;
}

static double get_amount(PitonDatabase *db, int column) {
  double amount = piton_database_get_number(db, column);

  return amount > 0 && amount < 1e12 ? amount : 0;
}

static gint64 get_time(PitonDatabase *db, int column) {
  gint64 time_ns = piton_database_get_integer(db, column, -1);

  return time_ns >= 0 && time_ns <= PITON_RANK_MAX_TIME_NS ? time_ns : PITON_NO_TIME;
}

/* From the first two columns. */
static PitonRankTask get_span(PitonDatabase *db) {
  gint64 start_ns = get_time(db, 0);
  gint64 end_ns = get_time(db, 1);

  return (PitonRankTask){start_ns,
                         start_ns != PITON_NO_TIME && end_ns > start_ns ? end_ns - start_ns : 0};
}

static GHashTable *read_pipes(PitonDatabase *db) {
  GHashTable *by_task = g_hash_table_new_full(NULL, NULL, NULL, g_free);

  piton_database_select(db, "globalTaskId,name,value", "TASK_PMU_INFO");
  while (piton_database_next(db)) {
    gpointer task = GSIZE_TO_POINTER(piton_database_get_integer(db, 0, 0));
    int pipe = piton_rank_find_pipe(piton_database_get_text(db, 1));
    double *pipes = pipe >= 0 ? g_hash_table_lookup(by_task, task) : NULL;

    if (pipe < 0)
      continue;
    if (pipes == NULL)
      g_hash_table_insert(by_task, task, pipes = g_new0(double, PITON_N_PIPES));
    pipes[pipe] = MAX(pipes[pipe], get_amount(db, 2));
  }
  return by_task;
}

static gboolean read_tasks(PitonRank *self, PitonDatabase *db, PitonRankFile *file) {
  g_autoptr(GHashTable) pipes = read_pipes(db);
  gboolean is_known = piton_database_select(
      db,
      "startNs,endNs,name,opType,taskType,opState,inputShapes,inputDataTypes,inputFormats,"
      "outputShapes,blockDim|blockNum,mixBlockDim|mixBlockNum,streamId,globalTaskId",
      "COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)");

  while (piton_database_next(db)) {
    PitonRankTask task = get_span(db);
    PitonRankOp op = {piton_database_get_text(db, 2),
                      piton_database_get_text(db, 3),
                      piton_database_get_text(db, 4),
                      piton_database_get_text(db, 5),
                      piton_database_get_text(db, 6),
                      piton_database_get_text(db, 7),
                      piton_database_get_text(db, 8),
                      piton_database_get_text(db, 9),
                      get_count(db, 10),
                      get_count(db, 11)};

    task.op = piton_rank_add_op(self, &op);
    task.stream = get_count(db, 12);
    piton_rank_add_task(
        self, task,
        g_hash_table_lookup(pipes, GSIZE_TO_POINTER(piton_database_get_integer(db, 13, 0))));
    self->n_rows++;
    file->rows++;
  }
  piton_database_select(db, "startNs,endNs,opName,opType", "COMMUNICATION_OP");
  while (piton_database_next(db)) {
    PitonRankTask task = get_span(db);

    task.op = piton_rank_add_op(self, &(PitonRankOp){piton_database_get_text(db, 2),
                                                     piton_database_get_text(db, 3), "HCCL"});
    piton_rank_add_task(self, task, NULL);
  }
  return is_known;
}

static void read_calls(PitonRank *self, PitonDatabase *db) {
  piton_database_select(db, "name,calls,total",
                        "(SELECT name, count(*) AS calls, total(endNs - startNs) AS total "
                        "FROM CANN_API GROUP BY name)");
  while (piton_database_next(db)) {
    PitonRankTotal total = {piton_rank_intern(self, piton_database_get_text(db, 0)),
                            (guint)get_count(db, 1),
                            piton_rank_to_duration(piton_database_get_number(db, 2))};

    g_array_append_val(self->calls, total);
  }
}

static void read_samples(PitonRank *self, PitonDatabase *db, GArray *samples) {
  while (piton_database_next(db)) {
    PitonRankMemory sample = {piton_rank_intern(self, piton_database_get_text(db, 0)),
                              get_time(db, 1), piton_database_get_number(db, 2) / BYTES_PER_MB,
                              piton_database_get_number(db, 3) / BYTES_PER_MB};

    g_array_append_val(samples, sample);
  }
}

static void read_memory(PitonRank *self, PitonDatabase *db) {
  piton_database_select(db,
                        "component,timestamp|time_stamp,totalAllocated|total_allocated,"
                        "totalReserved|total_reserved",
                        "MEMORY_RECORD");
  read_samples(self, db, self->memory);
  piton_database_select(db, "component,timestampNs,none,reserved",
                        "(SELECT 'APP' AS component, timestampNs, hbm + ddr AS reserved FROM "
                        "NPU_MEM JOIN STRING_IDS ON id = type WHERE value = 'app')");
  read_samples(self, db, self->memory);
  piton_database_select(db, "name,timestampNs,none,totalReserved",
                        "NPU_MODULE_MEM JOIN ENUM_MODULE ON id = moduleId");
  read_samples(self, db, self->modules);
  piton_database_select(db, "name,size,allocationTime|allocation_time,duration", "OP_MEMORY");
  while (piton_database_next(db)) {
    double duration_ns = piton_database_get_number(db, 3);
    PitonRankAllocation allocation = {
        piton_rank_intern(self, piton_database_get_text(db, 0)), get_amount(db, 1) / BYTES_PER_MB,
        get_time(db, 2), isnan(duration_ns) ? -1 : piton_rank_to_duration(duration_ns)};

    if (allocation.mb > 0)
      g_array_append_val(self->allocations, allocation);
  }
}

static void read_facts(PitonRank *self, PitonDatabase *db) {
  piton_database_select(db, "name", "NPU_INFO");
  if (piton_database_next(db))
    self->soc = piton_rank_intern(self, piton_database_get_text(db, 0));
  piton_database_select(db, "rankId", "RANK_DEVICE_MAP WHERE rankId >= 0");
  if (piton_database_next(db))
    self->id = get_count(db, 0);
  piton_database_select(db, "startNs,endNs,id", "STEP_TIME");
  while (piton_database_next(db)) {
    g_autofree char *label = g_strdup_printf("%d", get_count(db, 2));

    piton_rank_add_mark(self, label, get_span(db).start_ns, get_span(db).duration_ns);
  }
}

static gint64 get_microseconds(PitonDatabase *db, int column) {
  return piton_rank_to_duration(1000 * get_amount(db, column));
}

static gboolean read_steps(PitonRank *self, PitonDatabase *db) {
  gboolean is_known = piton_database_select(
      db, "step,computing,communication_not_overlapped,free,overlapped,preparing", "StepTraceTime");

  while (piton_database_next(db))
    piton_rank_add_step(self, (PitonRankStep){piton_database_get_text(db, 0),
                                              .compute_ns = get_microseconds(db, 1),
                                              .exposed_ns = get_microseconds(db, 2),
                                              .idle_ns = get_microseconds(db, 3),
                                              .overlapped_ns = get_microseconds(db, 4),
                                              .preparing_ns = get_microseconds(db, 5)});
  return is_known;
}

static char *dup_collective_key(PitonDatabase *db) {
  return g_strconcat(piton_database_get_text(db, 0), "@", piton_database_get_text(db, 1), "@",
                     piton_database_get_text(db, 2), NULL);
}

/* A transport has a row for each size of packet, and each repeats its totals. */
static void read_transport(PitonRankCollective *collective, PitonDatabase *db) {
  const char *transport = piton_database_get_text(db, 3);

  if (g_str_equal(transport, "SDMA")) {
    collective->sdma_mb = get_amount(db, 4);
    collective->sdma_ms = get_amount(db, 5);
  } else if (g_str_equal(transport, "RDMA")) {
    collective->rdma_mb = get_amount(db, 4);
    collective->rdma_ms = get_amount(db, 5);
  }
  piton_rank_note_packet(collective, transport, get_amount(db, 6));
}

static void read_collectives(PitonRank *self, PitonDatabase *db) {
  g_autoptr(GHashTable) places = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);

  piton_database_select(db, "hccl_op_name,group_name,step,start_timestamp,elapse_time,transit_time",
                        "CommAnalyzerTime WHERE hccl_op_name NOT LIKE 'Total%'");
  while (piton_database_next(db)) {
    PitonRankCollective collective = {piton_rank_intern(self, piton_database_get_text(db, 0)),
                                      piton_rank_to_time(1000 * piton_database_get_number(db, 3)),
                                      get_amount(db, 4), get_amount(db, 5)};

    g_array_append_val(self->collectives, collective);
    g_hash_table_insert(places, dup_collective_key(db), GUINT_TO_POINTER(self->collectives->len));
  }
  piton_database_select(
      db, "hccl_op_name,group_name,step,transport_type,transit_size,transit_time,package_size",
      "CommAnalyzerBandwidth");
  while (piton_database_next(db)) {
    g_autofree char *key = dup_collective_key(db);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));

    if (place > 0)
      read_transport(&g_array_index(self->collectives, PitonRankCollective, place - 1), db);
  }
  piton_database_select(db, "transport_type,src_rank,dst_rank,transit_size,transit_time",
                        "CommAnalyzerMatrix WHERE hccl_op_name LIKE '%-total%'");
  while (piton_database_next(db))
    piton_rank_add_link(self,
                        (PitonRankLink){piton_database_get_text(db, 0), get_count(db, 1),
                                        get_count(db, 2), get_amount(db, 3), get_amount(db, 4)});
}

/* A folder may hold both forms of one run, and the text files are read first. */
gboolean piton_rank_read_database(PitonRank *self, PitonRankFile *file, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(PitonDatabase) db = piton_database_open(file->path, cancellable, error);
  gboolean is_known = FALSE;

  if (db == NULL)
    return FALSE;
  is_known |= self->tasks->len > 0 || read_tasks(self, db, file);
  is_known |= self->steps->len > 0 || read_steps(self, db);
  is_known |= piton_database_select(db, "", "STRING_IDS");
  if (self->calls->len == 0)
    read_calls(self, db);
  if (self->memory->len + self->modules->len + self->allocations->len == 0)
    read_memory(self, db);
  if (self->collectives->len + self->links->len == 0)
    read_collectives(self, db);
  read_facts(self, db);
  return piton_database_finish(db, error) &&
         (is_known || self->collectives->len > 0 ||
          piton_fail(error, PITON_ERROR_UNSUPPORTED,
                     _("%s is no profiler's database: it has no table TASK or StepTraceTime"),
                     file->path));
}
