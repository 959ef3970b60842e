#pragma once

#include "abi/server.h"
