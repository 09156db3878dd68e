#include "engine/clip.h"

#include <stdbool.h>

#include "base/units.h"

/* Each length that a text is cut to is a power of two, so base64 stays valid. */
#define LONGEST_KEPT ((size_t)MIB)
#define ALWAYS_KEPT ((size_t)KIB)

/* Small enough that the results of sixteen shards can still be merged and read. */
#define HALF_OF_THE_ROOM ((size_t)(24 * MIB))

size_t clip_whole_characters(const char *text, size_t most)
{
	while (most > 0 && (text[most] & 0xc0) == 0x80)
		most--;
	return most;
}

static bool cut(json_t *value, size_t longest)
{
	bool clipped = false;
	const char *key;
	json_t *member;

	if (json_string_length(value) > longest) {
		const char *text = json_string_value(value);

		json_string_setn_nocheck(value, text, clip_whole_characters(text, longest));
		return true;
	}
	json_object_foreach (value, key, member)
		clipped |= cut(member, longest);
	for (size_t i = 0; i < json_array_size(value); i++)
		clipped |= cut(json_array_get(value, i), longest);
	return clipped;
}

static void clip_to(json_t *record, size_t longest)
{
	if (cut(record, longest))
		json_object_set_new(record, "clipped", json_true());
}

void clip_record(json_t *record)
{
	clip_to(record, LONGEST_KEPT);
}

/* As written in JSON, where a control character takes up to six bytes. */
static size_t size_of_long_texts(json_t *value)
{
	size_t length = json_string_length(value), size = 0;
	const char *text = json_string_value(value), *key;
	json_t *member;

	for (size_t i = 0; length > ALWAYS_KEPT && i < length; i++)
		size += (unsigned char)text[i] < ' ' ? 6 : text[i] == '"' || text[i] == '\\' ? 2 : 1;
	json_object_foreach (value, key, member)
		size += size_of_long_texts(member);
	for (size_t i = 0; i < json_array_size(value); i++)
		size += size_of_long_texts(json_array_get(value, i));
	return size;
}

struct clip_room clip_room_for(size_t records)
{
	return (struct clip_room){ .each = HALF_OF_THE_ROOM / (records ?: 1), .shared = HALF_OF_THE_ROOM };
}

void clip_record_to_fit(json_t *record, struct clip_room *room)
{
	size_t size = size_of_long_texts(record);

	/* At ALWAYS_KEPT no text counts as long, so this ends. */
	for (size_t longest = LONGEST_KEPT / 2; size > room->each + room->shared; longest /= 2) {
		clip_to(record, longest);
		size = size_of_long_texts(record);
	}
	room->shared -= size > room->each ? size - room->each : 0;
}
