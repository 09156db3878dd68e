#include "base/schema.h"

const struct field field_text = { "", FIELD_TEXT };
