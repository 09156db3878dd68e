/* Memory that is freed all at once, and a hash table that lives in it. Zeroed structs are empty. */
#pragma once

#include <stdint.h>

#include "base/buf.h"

struct region {
	struct region_block *blocks;
	char *free;
	size_t left;
};

/* Zeroed. */
void *region_alloc(struct region *region, size_t size) NEVER_NULL;
#define REGION_NEW(region, type) ((type *)region_alloc((region), sizeof(type)))

/* Each gives a C string. */
char *region_copy(struct region *region, const char *bytes, size_t length) NEVER_NULL;
char *region_text(struct region *region, const struct buf *text) NEVER_NULL;
char *region_join(struct region *region, const char *first, const char *second, const char *third) NEVER_NULL;
char *region_adopt(struct region *region, char *allocated) NEVER_NULL;
#define region_format(region, ...) region_adopt((region), xasprintf(__VA_ARGS__))

/* Replaces `old`, which is not empty, at most so many times. */
char *region_replace(struct region *region, const char *text, const char *old, const char *new, size_t most) NEVER_NULL;

void region_free(struct region *region);

/* Values by a name within a space, which is any number or address. */
struct dict {
	struct dict_entry **slots;
	size_t size, count;
};

struct dict_entry {
	uintptr_t space;
	void *value;
	char name[];
};

/* The value, or NULL. */
void *dict_get(const struct dict *dict, uintptr_t space, const char *name);

/* The entry, which is made with a NULL value if it is new. */
struct dict_entry *dict_put(struct dict *dict, struct region *region, uintptr_t space, const char *name) NEVER_NULL;
