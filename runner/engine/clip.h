/*
 * Shortens the long texts of a record after it was judged whole. A run's memory and its results.json then stay
 * bounded, however much its cases print. A record that was cut gets `clipped`.
 */
#pragma once

#include <jansson.h>

/* Cuts each text to 1 MiB. */
void clip_record(json_t *record);

/* The room for long texts in a run. */
struct clip_room {
	size_t each;   /* what every record may take, so that the last cases keep their evidence too */
	size_t shared; /* what is left for those that want more */
};

struct clip_room clip_room_for(size_t records);

/* Cuts the record's longest texts until it fits, and takes what it then needs from the room. */
void clip_record_to_fit(json_t *record, struct clip_room *room);

/* How many of the first `most` bytes of longer UTF-8 text make whole characters. */
size_t clip_whole_characters(const char *text, size_t most);
