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

void region_free(struct region *region)
{
	while (region->blocks)
		free(TAKE_VALUE(region->blocks, region->blocks->next));
	*region = (struct region){ 0 };
}

static uint32_t hash_of(uintptr_t space, const char *name, size_t length)
{
	uint64_t hash = (space + 1) * UINT64_C(0x9e3779b97f4a7c15);

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)name[i]) * UINT64_C(0x100000001b3);
	return (uint32_t)(hash ^ (hash >> 32));
}

static struct dict_entry *find(const struct dict *dict, uint32_t hash, uintptr_t space, const char *name, size_t length)
{
	struct dict_entry *entry = dict->size ? dict->buckets[hash & (dict->size - 1)] : NULL;

	while (entry && (entry->hash != hash || entry->space != space || entry->length != length ||
			 memcmp(entry->name, name, length) != 0))
		entry = entry->next;
	return entry;
}

void *dict_get(const struct dict *dict, uintptr_t space, const char *name)
{
	size_t length = strlen(name);
	const struct dict_entry *entry = find(dict, hash_of(space, name, length), space, name, length);

	return entry ? entry->value : NULL;
}

static void link_entry(struct dict *dict, struct dict_entry *entry)
{
	struct dict_entry **bucket = &dict->buckets[entry->hash & (dict->size - 1)];

	entry->next = *bucket;
	*bucket = entry;
}

static void grow(struct dict *dict, struct region *region)
{
	struct dict old = *dict;

	dict->size = old.size ? old.size * 4 : 256;
	dict->buckets = region_alloc(region, dict->size * sizeof(void *));
	for (size_t i = 0; i < old.size; i++)
		while (old.buckets[i])
			link_entry(dict, TAKE_VALUE(old.buckets[i], old.buckets[i]->next));
}

struct dict_entry *dict_put(struct dict *dict, struct region *region, uintptr_t space, const char *name, size_t length)
{
	uint32_t hash = hash_of(space, name, length);
	struct dict_entry *entry = find(dict, hash, space, name, length);

	if (entry)
		return entry;
	if (dict->count++ >= dict->size)
		grow(dict, region);
	entry = region_alloc(region, sizeof *entry + length + 1);
	entry->space = space;
	entry->hash = hash;
	entry->length = (uint32_t)length;
	memcpy(entry->name, name, length);
	link_entry(dict, entry);
	return entry;
}
