/* A growable list of strings that it owns. A zeroed struct is empty. Nothing here fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

struct strv {
	char **items;
	size_t count, capacity;
};

/* strv_add copies the text; strv_add_owned takes it over. */
void strv_add(struct strv *list, const char *text);
void strv_add_owned(struct strv *list, char *text);
#define strv_addf(list, ...) strv_add_owned((list), xasprintf(__VA_ARGS__))

/* Adds each string of a NULL-terminated array. */
void strv_extend(struct strv *list, char *const *texts);

/* Adds each non-empty piece of `text` between any of the `separators`. */
void strv_split(struct strv *list, const char *text, const char *separators);

bool strv_contains(const struct strv *list, const char *text);
void strv_sort(struct strv *list);
void strv_sort_unique(struct strv *list);
char *strv_join(const struct strv *list, const char *separator) NEVER_NULL;

/* The strings as a NULL-terminated array, also when there are none. */
char *const *strv_array(const struct strv *list) NEVER_NULL;

void strv_free(struct strv *list);

#define AUTO_STRV __attribute__((cleanup(strv_free)))
