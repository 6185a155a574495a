#pragma once

#include "core/facts/releases.h"
