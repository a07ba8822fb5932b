// The unit tests add these to the library's precompiled headers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "mk/precompiled/library.h"
