#include "core/facts/messages.h"

#include <stddef.h>

const CuMessage cu_messages[] = {
#include "core/facts/messages.rows"
    {0},
};
