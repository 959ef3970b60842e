#pragma once

// The memory that a described C object owns, through lines that have an allocator.

#include "fields/plan.h"

namespace replay::fields {

/// Zeroed memory from the line's allocator. Throws Error (Limit) if there is none.
Address allocate(const replay_line& line, std::size_t count, std::size_t size);

/// Frees all that a value owns, and leaves its pointers to that null.
void release(const Node& node, Address at);

/// Replaces a linked list by one of `elements`, in their order.
void link(const Node& list, Address at, const std::vector<Address>& elements);

}  // namespace replay::fields
