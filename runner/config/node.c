#include "config/node.h"

#include <ctype.h>
#include <stdalign.h>

#include "base/json.h"
#include "base/text.h"

#define CHUNK_BYTES 8192

/* Nodes share their children through anchors and layers, so none has one owner. They are freed together. */
struct node_chunk {
	struct node_chunk *next;
	size_t used, size;
	alignas(struct node) char bytes[];
};

static void *allocate(struct node_pool *pool, size_t size)
{
	struct node_chunk *chunk = pool->chunks;

	size += -size % alignof(struct node);
	if (!chunk || chunk->size - chunk->used < size) {
		size_t room = size > CHUNK_BYTES / 8 ? size : CHUNK_BYTES;

		/* A large piece gets a chunk of its own, behind the one that is being filled. */
		struct node_chunk **link = chunk && room == size ? &chunk->next : &pool->chunks;
		chunk = xmalloc(sizeof *chunk + room);
		*chunk = (struct node_chunk){ .next = *link, .size = room };
		*link = chunk;
	}
	chunk->used += size;
	return chunk->bytes + chunk->used - size;
}

void node_pool_free(struct node_pool *pool)
{
	while (pool->chunks)
		free(TAKE_VALUE(pool->chunks, pool->chunks->next));
}

static struct node *make(struct node_pool *pool, enum node_kind kind, const struct node *at, size_t extra)
{
	struct node *node = allocate(pool, sizeof *node + extra);

	*node = (struct node){ .kind = kind, .line = at ? at->line : 0, .column = at ? at->column : 0 };
	node->items = (const struct node **)(node + 1);
	return node;
}

struct node *node_scalar(struct node_pool *pool, const struct node *at, const char *text, size_t length)
{
	struct node *node = make(pool, NODE_SCALAR, at, length + 1);
	char *copy = (char *)(node + 1);

	memcpy(copy, text, length);
	copy[length] = '\0';
	node->text = copy;
	node->count = length;
	return node;
}

struct node *node_list(struct node_pool *pool, const struct node *at, size_t room)
{
	return make(pool, NODE_LIST, at, room * sizeof(void *));
}

struct node *node_map(struct node_pool *pool, const struct node *at, size_t room)
{
	return make(pool, NODE_MAP, at, 2 * room * sizeof(void *));
}

static struct node *scalar_from_json(struct node_pool *pool, const json_t *value)
{
	AUTO_BUF struct buf text = { 0 };
	struct node *node;

	if (json_is_string(value)) {
		node = make(pool, NODE_SCALAR, NULL, 0);
		node->text = json_string_value(value);
		node->count = json_string_length(value);
		return node;
	}
	json_append(&text, value ?: json_null(), false);
	node = node_scalar(pool, NULL, buf_text(&text), text.length);
	node->plain = true;
	return node;
}

const struct node *node_from_json(struct node_pool *pool, const json_t *value)
{
	struct node *node;
	const char *key;
	json_t *member;

	if (json_is_object(value)) {
		node = node_map(pool, NULL, json_object_size(value));
		json_object_foreach ((json_t *)value, key, member)
			node_put(node, node_scalar(pool, NULL, key, strlen(key)), node_from_json(pool, member));
	} else if (json_is_array(value)) {
		node = node_list(pool, NULL, json_array_size(value));
		for (size_t i = 0; i < json_array_size(value); i++)
			node_append(node, node_from_json(pool, json_array_get(value, i)));
	} else {
		node = scalar_from_json(pool, value);
	}
	node->json = value;
	return node;
}

/* People write both cpu_time and cpu-time, in any letter case. */
static int folded(char letter)
{
	return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool node_spells(const char *written, const char *name)
{
	for (; *name; written++, name++)
		if (folded(*written) != folded(*name))
			return false;
	return !*written;
}

const struct node *node_get(const struct node *map, const char *name)
{
	for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
		if (node_spells(node_key(map, i)->text, name))
			return node_value(map, i);
	return NULL;
}

bool node_is_blank(const struct node *node)
{
	return node->plain && node->count == 0;
}

bool node_is_null(const struct node *node)
{
	return node->plain && (node->count == 0 || text_equal(node->text, "~") || node_spells(node->text, "null"));
}
