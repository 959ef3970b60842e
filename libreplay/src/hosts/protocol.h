#pragma once

#include "abi/protocol.h"
