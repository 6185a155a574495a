#pragma once

#include "core/facts/components.h"
