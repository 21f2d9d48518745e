/* As much of Stata's markup as a plugin has reason to print. */
#include "stata.h"

#include <stdlib.h>
#include <string.h>

static void append(char **text, char letter, long count) {
  size_t len = strlen(*text), more = count > 0 ? (size_t)count : 0;
  char *longer = realloc(*text, len + more + 1);
  if (!longer) {
    violation("the host", "out of memory");
    return;
  }
  memset(longer + len, letter, more);
  longer[len + more] = '\0';
  *text = longer;
}

static int starts(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* Follows the directive at the start of some SMCL, and returns its length or 0. */
static size_t follow(const char *smcl, char **text) {
  static const char *const fixed[][2] = {
      {"{txt}", ""},   {"{res}", ""},   {"{err}", ""},   {"{p_end}", "\n"}, {"{c -(}", "{"},
      {"{c )-}", "}"}, {"{c TT}", "+"}, {"{c BT}", "+"}, {"{c +}", "+"},    {"{c |}", "|"},
  };
  for (size_t k = 0; k < sizeof fixed / sizeof *fixed; k++) {
    if (starts(smcl, fixed[k][0])) {
      append(text, *fixed[k][1], (long)strlen(fixed[k][1]));
      return strlen(fixed[k][0]);
    }
  }
  const char *numbers = smcl + strcspn(smcl, " "), *line = strrchr(*text, '\n');
  const char *end = numbers + strspn(numbers, " 0123456789");
  long number = strtol(numbers, NULL, 10);
  if (*end != '}') {
    return 0;
  }
  if (starts(smcl, "{c ") && number > 0 && number < 256) {
    append(text, (char)number, 1);
  } else if (starts(smcl, "{hline ")) {
    append(text, '-', number);
  } else if (starts(smcl, "{col ")) {
    append(text, ' ', number - 1 - (long)strlen(line ? line + 1 : *text));
  } else if (!starts(smcl, "{p ")) {
    return 0;
  }
  return (size_t)(end - smcl) + 1;
}

void render(const char *smcl, char **text) {
  int bold = 0;
  for (const char *rest = smcl; *rest;) {
    size_t len = 1;
    if (starts(rest, "{bf:")) {
      len = strlen("{bf:");
      bold++;
    } else if (*rest == '{') {
      len = follow(rest, text);
    } else if (*rest == '}') {
      bold--;
    } else {
      append(text, *rest, 1);
    }
    if (len == 0 || bold < 0 || (bold > 0 && !rest[len])) {
      violation("an unescaped brace", smcl);
    }
    rest += len;
  }
}
