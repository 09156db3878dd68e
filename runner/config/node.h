/*
 * Input as it was written: scalars keep their spelling, and every value its place, until a schema gives them a type. A
 * pool owns its nodes, and frees them all at once. Nothing here fails.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/memory.h"

enum node_kind {
	NODE_SCALAR,
	NODE_LIST,
	NODE_MAP
};

/* A node may have several parents, so none changes once it is part of a tree. */
struct node {
	enum node_kind kind;
	bool plain;	  /* a scalar without quotes, which may stand for a number, a truth value or null */
	int line, column; /* from 1; 0 for a node made from JSON */
	size_t count;	  /* bytes of a scalar, items of a list or pairs of a map */
	union {
		const char *text;	   /* followed by a NUL */
		const struct node **items; /* of a map: key, value, key, value; each key is a scalar without NUL */
	};
	const json_t *json; /* what it was made from, if anything */
};

/* Owns nodes, and frees them all at once. A zeroed struct is empty. */
struct node_pool {
	struct node_chunk *chunks;
};

void node_pool_free(struct node_pool *pool);

#define AUTO_NODES __attribute__((cleanup(node_pool_free)))

/* Each takes its place from `at`, which may be NULL. A list or map starts empty, with room for `room` entries. */
struct node *node_scalar(struct node_pool *pool, const struct node *at, const char *text, size_t length) NEVER_NULL;
struct node *node_list(struct node_pool *pool, const struct node *at, size_t room) NEVER_NULL;
struct node *node_map(struct node_pool *pool, const struct node *at, size_t room) NEVER_NULL;

/* The nodes borrow from `value`. */
const struct node *node_from_json(struct node_pool *pool, const json_t *value) NEVER_NULL;

static inline void node_append(struct node *list, const struct node *item)
{
	list->items[list->count++] = item;
}

static inline void node_put(struct node *map, const struct node *key, const struct node *value)
{
	map->items[2 * map->count] = key;
	map->items[2 * map->count++ + 1] = value;
}

static inline const struct node *node_key(const struct node *map, size_t index)
{
	return map->items[2 * index];
}

static inline const struct node *node_value(const struct node *map, size_t index)
{
	return map->items[2 * index + 1];
}

/* Whether `written` is `name`, without regard to letter case or to the difference between '-' and '_'. */
bool node_spells(const char *written, const char *name);

/* The value of the first key that spells `name`. NULL if there is none, or if `map` is NULL or no map. */
const struct node *node_get(const struct node *map, const char *name);

/* Nothing at all was written, as in `key:`. */
bool node_is_blank(const struct node *node);

/* Blank, `~` or `null`. */
bool node_is_null(const struct node *node);
