#include "validator/region.h"

#include <string.h>

#define BLOCK_SIZE ((size_t)32 * 1024)

struct region_block {
	struct region_block *next;
	char bytes[];
};

static void *add_block(struct region *region, size_t size)
{
	struct region_block *block = xcalloc(1, sizeof *block + size);

	block->next = region->blocks;
	region->blocks = block;
	return block->bytes;
}

void *region_alloc(struct region *region, size_t size)
{
	size = size ? (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1) : sizeof(void *);
	if (size > BLOCK_SIZE / 4)
		return add_block(region, size);
	if (size > region->left) {
		region->free = add_block(region, BLOCK_SIZE);
		region->left = BLOCK_SIZE;
	}
	region->left -= size;
	region->free += size;
	return region->free - size;
}

char *region_copy(struct region *region, const char *bytes, size_t length)
{
	return memcpy(region_alloc(region, length + 1), bytes, length);
}

char *region_text(struct region *region, const struct buf *text)
{
	return region_copy(region, buf_text(text), text->length);
}

char *region_join(struct region *region, const char *first, const char *second, const char *third)
{
	char *text = region_alloc(region, strlen(first) + strlen(second) + strlen(third) + 1);

	stpcpy(stpcpy(stpcpy(text, first), second), third);
	return text;
}

char *region_adopt(struct region *region, char *allocated)
{
	AUTO_FREE char *text = allocated;

	return region_copy(region, text, strlen(text));
}

char *region_replace(struct region *region, const char *text, const char *old, const char *new, size_t most)
{
	AUTO_BUF struct buf out = { 0 };

	for (const char *found; most-- > 0 && (found = strstr(text, old)); text = found + strlen(old))
		buf_printf(&out, "%.*s%s", (int)(found - text), text, new);
	return region_join(region, buf_text(&out), text, "");
}

void region_free(struct region *region)
{
	while (region->blocks)
		free(TAKE_VALUE(region->blocks, region->blocks->next));
	*region = (struct region){ 0 };
}

/* The slot that holds the entry, or else the empty one where it belongs. At least half of them are empty. */
static struct dict_entry **slot_of(const struct dict *dict, uintptr_t space, const char *name)
{
	uint64_t hash = (space + 1) * UINT64_C(0x9e3779b97f4a7c15);

	for (const char *at = name; *at; at++)
		hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
	for (hash ^= hash >> 32;; hash++) {
		struct dict_entry **slot = &dict->slots[hash & (dict->size - 1)];

		if (!*slot || ((*slot)->space == space && strcmp((*slot)->name, name) == 0))
			return slot;
	}
}

void *dict_get(const struct dict *dict, uintptr_t space, const char *name)
{
	const struct dict_entry *entry = dict->size ? *slot_of(dict, space, name) : NULL;

	return entry ? entry->value : NULL;
}

struct dict_entry *dict_put(struct dict *dict, struct region *region, uintptr_t space, const char *name)
{
	if (dict->count >= dict->size / 2) {
		struct dict old = *dict;

		dict->size = old.size ? old.size * 4 : 256;
		dict->slots = region_alloc(region, dict->size * sizeof(void *));
		for (size_t i = 0; i < old.size; i++)
			if (old.slots[i])
				*slot_of(dict, old.slots[i]->space, old.slots[i]->name) = old.slots[i];
	}

	struct dict_entry **slot = slot_of(dict, space, name);
	if (!*slot) {
		*slot = region_alloc(region, sizeof **slot + strlen(name) + 1);
		(*slot)->space = space;
		memcpy((*slot)->name, name, strlen(name));
		dict->count++;
	}
	return *slot;
}
