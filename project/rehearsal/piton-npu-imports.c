#include "project/rehearsal/piton-npu-imports.h"

#include "project/transplant/python/piton-py-lexer.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-text.h"

#define MAX_FILE_SIZE ((gsize)16 << 20)
#define MAX_FILES 2000

typedef struct {
  char *path;
  char *root; /* the script's folder, where absolute imports start */
} Module;

typedef struct {
  GPtrArray *modules;
  GHashTable *seen;
  const char *package;
} Search;

static void module_free(gpointer data) {
  Module *self = data;

  g_free(self->path);
  g_free(self->root);
  g_free(self);
}

static void add_file(Search *self, const char *file, const char *folder, const char *root) {
  g_autofree char *path = g_canonicalize_filename(file, folder);
  Module *module;

  if (self->modules->len >= MAX_FILES || !g_hash_table_add(self->seen, g_strdup(path)) ||
      !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  module = g_new(Module, 1);
  module->root = root != NULL ? g_strdup(root) : g_path_get_dirname(path);
  module->path = g_steal_pointer(&path);
  g_ptr_array_add(self->modules, module);
}

/* Adds the files that importing the dotted `name` from `folder` runs. */
static void add_module(Search *self, const char *name, const char *folder, const char *root) {
  g_auto(GStrv) parts = g_strsplit(name, ".", -1);
  g_autoptr(GString) path = g_string_new(".");

  for (char **part = parts; *part != NULL; part++) {
    g_autofree char *file = g_strdup_printf("%s/%s.py", path->str, *part);
    g_autofree char *package = g_strdup_printf("%s/%s/__init__.py", path->str, *part);

    add_file(self, file, folder, root);
    add_file(self, package, folder, root);
    g_string_append_printf(path, "/%s", *part);
  }
}

/* TRUE if `name` is the package or a part of it. */
static gboolean follow_import(Search *self, const Module *importer, const char *name) {
  gsize dots = strspn(name, ".");
  g_autofree char *folder = g_strdup(dots > 0 ? importer->path : importer->root);

  if (g_str_has_prefix(name, self->package) && strcspn(name, ".") == strlen(self->package))
    return TRUE;
  for (gsize i = 0; i < dots; i++) {
    g_autofree char *inner = folder;

    folder = g_path_get_dirname(inner);
  }
  add_module(self, name + dots, folder, importer->root);
  return FALSE;
}

/* `words` are the tokens of one simple statement. */
static gboolean follow_statement(Search *self, const Module *importer, const GPtrArray *words) {
  g_autoptr(GString) name = g_string_new(NULL);
  gsize package_length = 0;

  for (guint i = 0; i <= words->len; i++) {
    const char *word = i < words->len ? words->pdata[i] : ",";

    if (i == 0) {
      if (!g_str_equal(word, "import") && !g_str_equal(word, "from"))
        return FALSE;
    } else if (g_str_equal(word, "import")) {
      package_length = g_string_append(name, g_str_has_suffix(name->str, ".") ? "" : ".")->len;
    } else if (g_str_equal(word, "as")) {
      i++;
    } else if (g_str_equal(word, ",")) {
      if (follow_import(self, importer, name->str))
        return TRUE;
      g_string_truncate(name, package_length);
    } else if (*word != '(' && *word != ')') {
      g_string_append(name, word);
    }
  }
  return FALSE;
}

/* Only a line that is not indented and opens no block is sure to run. */
static gboolean imports_package(Search *self, const Module *module) {
  g_autofree char *text = piton_text_read(module->path, MAX_FILE_SIZE, NULL);
  g_autoptr(GArray) tokens = piton_py_lex(text != NULL ? text : "");
  g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
  gboolean has_colon = FALSE;
  int depth = 0;

  for (guint i = 0; text != NULL && i < tokens->len; i++) {
    const PitonPyToken *token = &g_array_index(tokens, PitonPyToken, i);
    PitonPyTokenKind kind = token->kind;
    gboolean is_operator = kind == PITON_PY_TOKEN_OPERATOR;

    depth += (kind == PITON_PY_TOKEN_INDENT) - (kind == PITON_PY_TOKEN_DEDENT);
    has_colon |= is_operator && text[token->start] == ':';
    if (kind == PITON_PY_TOKEN_NEWLINE || (is_operator && text[token->start] == ';')) {
      if (!has_colon && follow_statement(self, module, words))
        return TRUE;
      has_colon &= is_operator;
      g_ptr_array_set_size(words, 0);
    } else if (depth == 0 && (is_operator || kind == PITON_PY_TOKEN_NAME)) {
      g_ptr_array_add(words, g_strndup(text + token->start, token->end - token->start));
    }
  }
  return FALSE;
}

static void add_scripts(Search *self, char **words, const char *folder) {
  for (char **word = words; *word != NULL; word++) {
    if (piton_file_has_suffix(*word, (const char *[]){"py", NULL}))
      add_file(self, *word, folder, NULL);
    else if (word != words && g_str_equal(word[-1], "-m"))
      add_module(self, *word, folder, folder);
  }
}

static void add_shell_script(Search *self, const char *file, const char *folder) {
  g_autofree char *path = g_canonicalize_filename(file, folder);
  g_autofree char *text = piton_text_read(path, MAX_FILE_SIZE, NULL);
  g_auto(GStrv) words = NULL;

  if (text == NULL)
    return;
  words = g_regex_split_simple("(?:(?<!\\S)#[^\\n]*|[ \\t\\r\\n\"';])+", text, 0, 0);
  add_scripts(self, words, folder);
}

char *piton_npu_imports_find(const PitonCommand *command, const char *package) {
  g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_free);
  g_autoptr(GHashTable) seen = piton_texts_new();
  g_autofree char *folder = g_canonicalize_filename(".", command->folder);
  Search search = {modules, seen, package};
  gboolean is_launcher = g_regex_match_simple("(?:^|/)(?:python[^/]*|torchrun|bash|sh)$|\\.sh$",
                                              command->argv[0], G_REGEX_RAW, 0);

  /* A linter or a formatter also names Python files. */
  if (!is_launcher)
    return NULL;
  add_scripts(&search, command->argv, folder);
  for (char **word = command->argv; *word != NULL; word++)
    if (piton_file_has_suffix(*word, (const char *[]){"sh", NULL}))
      add_shell_script(&search, *word, folder);
  for (guint i = 0; i < modules->len; i++)
    if (imports_package(&search, modules->pdata[i]))
      return g_strdup(((Module *)modules->pdata[i])->path);
  return NULL;
}
