/*
 * A case is made of layers: the suite's defaults, a row of its matrix, and its own keys. No node is changed: each
 * function makes new ones in the pool, and shares the rest. Nothing here fails.
 */
#pragma once

#include "config/node.h"
#include "suite/grammar.h"

/* Keeps of a partial case what bears on this action, and moves bare fields of the action into the action's map. */
const struct node *layer_shape(struct node_pool *pool, const struct node *partial, const struct grammar *grammar);

/* Lays `over` on `under`, either of which may be NULL. Maps merge, tags and requirements add up, and else `over` wins.
 */
const struct node *layer_merge(struct node_pool *pool, const struct node *under, const struct node *over,
			       const struct field *fields);

/* A copy of a map in which `name` has this value, or is absent if the value is NULL. */
const struct node *layer_with(struct node_pool *pool, const struct node *map, const char *name,
			      const struct node *value);
