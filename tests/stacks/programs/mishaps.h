#pragma once

#include "replay/model.h"

namespace mishaps {

replay::ModelFactory factory();

}  // namespace mishaps
