/* What a Java program's text decides: javac wants a public class in a file of its name, and java the class to start. */
#pragma once

#include "language/language.h"

/* It only scans, and leaves every mistake to the compiler. */
void java_read_names(const struct buf *code, struct source_names *names);
