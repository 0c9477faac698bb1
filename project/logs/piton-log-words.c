#include "project/logs/piton-log-words.h"

#include <math.h>
#include <string.h>

#include "runtime/base/piton-hash.h"

enum {
  MAX_WORD = 24
};

static const struct {
  guint words;
  const char *spellings;
} vocabulary[] = {
    {PITON_WORD_FILLER, "avg average averaged mean total running current cur lm sparse categorical "
                        "binary final global set 平均 整体 当前 总"},
    {PITON_WORD_VETO, "best min max lowest highest scale scaler scaling weight weights coef factor "
                      "ratio lambda fn func type threshold target std num grad gradient warmup "
                      "size interval top5 acc5 k 5 error err data 最佳 最好 最优 最高 最低 缩放"},
    {PITON_WORD_TRAIN, "train training trn 训练"},
    {PITON_WORD_VALIDATION, "val valid validation validating validate eval evaluation evaluating "
                            "evaluate dev metrics 验证 评估"},
    {PITON_WORD_TEST, "test testing 测试"},
    {PITON_WORD_LOSS, "loss 损失"},
    {PITON_WORD_ACCURACY, "acc accuracy top1 准确率 正确率 准确度 精度"},
    {PITON_WORD_ACCURACY | PITON_WORD_PERCENT, "acc1 acc@1 prec@1 prec1"},
    {PITON_WORD_VETO, "acc@5 prec@5 top-5 混合精度"},
    {PITON_WORD_ACCURACY, "top-1"},
    {PITON_WORD_EPOCH, "epoch ep 轮次 轮"},
    {PITON_WORD_STEP, "step steps iter iters iteration it batch batches 步数 迭代 批次 次数 步"},
    {PITON_WORD_SAMPLES, "img imgs image images sample samples examples seq 样本 张"},
    {PITON_WORD_TOKENS, "tok toks token tokens"},
    {PITON_WORD_SECOND, "s sec secs second seconds 秒"},
    {PITON_WORD_SECOND | PITON_WORD_MILLI, "ms"},
    {PITON_WORD_SECOND | PITON_WORD_MICRO, "us"},
    {PITON_WORD_PER, "per"},
    {PITON_WORD_TIME, "time 耗时"},
    {PITON_WORD_SPEED, "throughput speed 吞吐 速度"},
    {PITON_WORD_SAMPLES | PITON_WORD_PER | PITON_WORD_SECOND, "fps ips"},
    {PITON_WORD_LINK, "is value tensor array np float32 float64 为 是"},
};

typedef struct {
  GHashTable *words;
  GPtrArray *chinese; /* no spaces part these, so they are tried one by one */
} Dictionary;

static const Dictionary *get_dictionary(void) {
  static Dictionary dictionary;
  static gsize ready;

  if (g_once_init_enter(&ready)) {
    dictionary.words = g_hash_table_new(piton_hash_text, g_str_equal);
    dictionary.chinese = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(vocabulary); i++) {
      g_autofree char **spellings = g_strsplit(vocabulary[i].spellings, " ", -1);

      for (char **spelling = spellings; *spelling != NULL; spelling++) {
        g_hash_table_insert(dictionary.words, *spelling, GUINT_TO_POINTER(vocabulary[i].words));
        if (!g_str_is_ascii(*spelling))
          g_ptr_array_add(dictionary.chinese, *spelling);
      }
    }
    g_once_init_leave(&ready, TRUE);
  }
  return &dictionary;
}

static guint look_up(const char *word) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(get_dictionary()->words, word));
}

/* Reads one part of a name. "Acc@1" and "top-5" are one part. */
static const char *read_word(const char *p, PitonToken *token) {
  char word[MAX_WORD + 1];
  gsize length = 0;
  guint words;

  while (g_ascii_isalnum(*p) || *p == '@' ||
         (*p == '-' && length == 3 && strncmp(word, "top", 3) == 0)) {
    if (length < MAX_WORD)
      word[length++] = g_ascii_tolower(*p);
    p++;
  }
  word[length] = '\0';
  words = look_up(word);
  if (words == 0)
    token->hash = token->hash * 31 + g_str_hash(word);
  if (token->words == 0)
    token->first = words;
  token->words |= words != 0 ? words : PITON_WORD_OTHER;
  return p;
}

static const char *read_name(const char *p, PitonToken *token) {
  for (;;) {
    p = read_word(p, token);
    if (*p == '\0' || strchr("_/-.", *p) == NULL ||
        !(g_ascii_isalpha(p[1]) || (*p == '_' && g_ascii_isdigit(p[1]))))
      return p;
    if (*p == '/')
      token->words |= PITON_WORD_PER;
    p++;
  }
}

static gsize match_word(const char *p, const char *word) {
  gsize length = strlen(word);

  return g_ascii_strncasecmp(p, word, length) == 0 && !g_ascii_isalnum(p[length]) &&
                 p[length] != '_'
             ? length
             : 0;
}

static gboolean is_digit_group(const char *p) {
  return p[0] == ',' && g_ascii_isdigit(p[1]) && g_ascii_isdigit(p[2]) && g_ascii_isdigit(p[3]) &&
         !g_ascii_isdigit(p[4]);
}

static const char *read_decimal(const char *p, PitonToken *token) {
  char digits[64];
  gsize length = 0;
  char *end = NULL;

  /* Copied so that "12,345.6" is one number, and "0x1f" is none. */
  for (token->is_integer = TRUE; length < sizeof digits - 1; p++) {
    if (g_ascii_isdigit(*p)) {
      digits[length++] = *p;
    } else if (*p == '.' && token->is_integer && !g_ascii_isalpha(p[1])) {
      digits[length++] = *p;
      token->is_integer = FALSE;
    } else if (!token->is_integer || !is_digit_group(p)) {
      break;
    }
  }
  digits[length] = '\0';
  token->value = g_ascii_strtod(digits, NULL);

  if ((*p == 'e' || *p == 'E') && g_ascii_isdigit(p[p[1] == '-' || p[1] == '+' ? 2 : 1])) {
    gint64 exponent = g_ascii_strtoll(p + 1, &end, 10);

    token->value *= pow(10, (double)CLAMP(exponent, -200, 200));
    token->is_integer = FALSE;
    return end;
  }
  return p;
}

/* Returns NULL if no number starts here. */
static const char *read_number(const char *line, const char *p, PitonToken *token) {
  gboolean is_negative = *p == '-' && (p == line || !g_ascii_isalnum(p[-1]));
  gsize length;

  p += is_negative;
  if (g_ascii_isdigit(*p)) {
    p = read_decimal(p, token);
  } else if (strchr("nNiI", *p) == NULL) {
    return NULL;
  } else if ((length = match_word(p, "nan")) > 0) {
    token->value = NAN;
    p += length;
  } else if ((length = match_word(p, "inf") + match_word(p, "infinity")) > 0) {
    token->value = INFINITY;
    p += length;
  } else {
    return NULL;
  }
  token->kind = PITON_TOKEN_NUMBER;
  token->value = is_negative ? -token->value : token->value;
  return p;
}

/* Leaves the token empty for a character that means nothing here. */
static const char *read_chinese(const char *p, PitonToken *token) {
  const GPtrArray *chinese = get_dictionary()->chinese;
  gunichar c = g_utf8_get_char(p);

  if (c > 0xff00 && c < 0xff5f) {
    *token = (PitonToken){PITON_TOKEN_MARK, .mark = (char)(c - 0xfee0)};
    return g_utf8_next_char(p);
  }
  for (guint i = 0; c >= 0x4e00 && i < chinese->len; i++) {
    if (g_str_has_prefix(p, chinese->pdata[i])) {
      token->words = look_up(chinese->pdata[i]);
      return p + strlen(chinese->pdata[i]);
    }
  }
  /* The sign of an ordinal: its number comes before the word, as in 第3轮. */
  if (c == 0x7b2c)
    *token = (PitonToken){PITON_TOKEN_MARK, .mark = '#'};
  return g_utf8_next_char(p);
}

guint piton_log_words_split(const char *line, PitonToken *tokens, guint capacity) {
  guint count = 0;

  for (const char *p = line; *p != '\0' && count < capacity;) {
    PitonToken token = {PITON_TOKEN_NAME};
    const char *end;

    if (*p == ' ' || *p == '\'' || *p == '"') {
      p++;
      continue;
    }
    if ((guchar)*p >= 0x80) {
      p = read_chinese(p, &token);
    } else if ((end = read_number(line, p, &token)) != NULL) {
      p = end;
    } else if (g_ascii_isalpha(*p)) {
      p = read_name(p, &token);
    } else {
      token = (PitonToken){PITON_TOKEN_MARK, .mark = *p++};
    }
    if (token.kind != PITON_TOKEN_NAME || token.words != 0)
      tokens[count++] = token;
  }
  return count;
}
