#pragma once

#include <boost/container/deque.hpp>

namespace perfpipe {

// A sequence whose elements never move. Unlike std::deque, it allocates large ones many at a time.
template <class T>
using StableVector =
    boost::container::deque<T, std::allocator<T>,
                            boost::container::deque_options_t<boost::container::block_size<256>>>;

}  // namespace perfpipe
