/* A build folder's CMakeCache.txt, which outranks every variable once it exists. */
#pragma once

#include <glib.h>

/* The cache in FOLDER or in its build folder, or NULL. */
char *cu_cmake_cache_find(const char *folder);
/* Each entry's name, without its type, to its value. Empty if the file cannot be read. */
GHashTable *cu_cmake_cache_load(const char *path);
